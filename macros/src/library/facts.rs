//! What the table can say of a name.

use super::arrays::{Alias, Sort, Use};
use super::operators::Operator;
use super::{Method, Name, Receiver, Shape};
use syn::{GenericArgument, PathArguments, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Fact {
    // Of a method.
    /// Its class, where it has so many arguments.
    With(usize, Method),
    /// Its class otherwise.
    Does(Method),
    /// The types of its arguments and of its result, on such a receiver.
    On(Receiver, &'static [Shape], Shape),
    /// What it does with one of ndarray's arrays, and what it gives.
    OnArray(Use, Option<Sort>),
    /// No type but an array is likely to have it.
    Distinctive,
    /// The runtime has its twin, and no forward twin.
    Ruled,
    /// On floats, its twin returns no partial derivatives.
    Piecewise,
    /// It asks a float what it is.
    FloatTest,
    /// On a `usize` and another it is quicker to call again than to save.
    Recomputed,
    /// Only integers and text have it, so it has no twin.
    Discrete,
    /// It draws a random value. Its generator seems varied once a varied call has borrowed it.
    Draws,
    /// It takes its receiver by value, so that a shared borrow cannot stand in for that.
    Consumes,
    /// It takes an element by value, where the others take a slice of them.
    TakesElement,
    /// Its last argument is a closure that only says which elements go where.
    TakesCriterion,
    /// It lends the elements before an index, the one there, and those after it.
    Partitions,
    /// On one of nalgebra's matrices, it gives a mutable view.
    LendsBlock,
    /// Its result is made of clones.
    GivesClones,
    /// It writes clones to its receiver.
    StoresClones,
    /// Its result may be the same handle as its receiver.
    KeepsHandle,
    /// References and pointers have it too, with their twins, so its lookup needs no proof.
    Everywhere,

    // Of a method of iterators.
    /// With so many arguments it makes an iterator of an iterator, and runs no closure in doing so.
    Adaptor(usize),
    /// Its items can still be counted and reached by their index.
    KeepsIndex,
    /// As a type's function, it takes an iterator and all its items at once.
    Drains,
    /// It ends a chain.
    Consumer,
    /// It is a consumer that leaves the rest of its iterator for later.
    Stops,
    /// It needs more of an iterator than its next item.
    LooksAhead,
    /// It shows that its receiver is an iterator.
    OfIterator,
    /// It shows that its receiver is no `Option`, though that may be an array or a user's type.
    OfSequence,
    ParallelSource,
    ParallelConsumer,
    /// An adaptor of rayon's that needs no other item, and means what its ordinary namesake does.
    ItemByItem,
    /// One of ndarray's, which does on several threads what this one does.
    ParallelForm(Name),

    // Of a method of `Option` and `Result`, or a variant.
    Gives(Wrapper),
    /// It gives the kind of wrapper that it is called on.
    KeepsWrapper,
    /// It takes a wrapper apart.
    Opens,

    // Of a function.
    /// One of `std::iter`, with so many arguments.
    Source(usize),
    /// With so many arguments, the runtime has a stand-in for the one in this module of `core`.
    StandIn(usize, Name),
    /// The same for one of ndarray, which may be in a module.
    ArrayFunction(usize, Option<Name>),
    /// It makes an array, whatever alias names the type.
    MakesArray,
    /// It does so if one of ndarray's own aliases names the type.
    ArrayConstructor,
    /// One of a matrix or a complex number, which has a rule.
    RuledConstructor,
    /// It has no arguments and makes a value, where another function would look one up.
    Maker,
    /// One of the runtime's that takes closures as an annotated function does.
    TakesTwins,
    /// The runtime's parallel loop over so many sequences.
    ParallelLoop(usize),
    EntryPoint,
    /// An entry point that a differentiable function can call.
    Nests,

    // Of a field.
    /// It may hold the floats that the other fields of its value name.
    Overlaps,

    /// A function of the runtime that gives a total what a kernel has found.
    OfLanes,

    // Of a macro.
    Macro(MacroKind),
    /// The standard library's, which prints or asserts.
    StandardReport,

    // Of a crate, a type or a trait.
    StandardCrate,
    /// An associated constant of the floats.
    FloatConstant,
    /// Also `bool` and `char`.
    Integer,
    /// It holds floats only if its arguments do.
    Container,
    /// Any other type of the standard library.
    StandardType,
    Map,
    Pointer,
    /// A trait often forwards to its methods. The runtime's `Closed` proves such a name.
    Forwarded,
    ArrayType(Alias),
    DynamicMatrix,
    /// `Complex`, or a usual alias of it.
    ComplexType,
    /// All that a float can do comes with it.
    FloatBound,
    ShapeBound,
    IteratorBound,
    /// A float has it.
    PlainBound,
    OperatorTrait(Operator),
    /// A standard trait, of which this method gets a twin.
    Twins(Name),
    /// A standard trait, of which no method does.
    WithoutTwins,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapper {
    Option,
    Result,
    ControlFlow,
}

impl Wrapper {
    pub fn named(name: Name) -> Option<Self> {
        match name {
            Name::Option => Some(Wrapper::Option),
            Name::Result => Some(Wrapper::Result),
            Name::ControlFlow => Some(Wrapper::ControlFlow),
            _ => None,
        }
    }

    /// The wrapper that `ty` is, and the type of its payload if that is written.
    pub fn of_type(ty: &Type) -> Option<(Wrapper, Option<&Type>)> {
        let Type::Path(path) = super::bare(ty) else { return None };
        let wrapper = Wrapper::named(super::paths::name(&path.path))?;
        let payload = match &path.path.segments.last()?.arguments {
            PathArguments::AngleBracketed(list)
                if let Some(GenericArgument::Type(payload)) = list.args.first() =>
            {
                Some(payload)
            }
            _ => None,
        };
        Some((wrapper, payload.filter(|_| wrapper != Wrapper::ControlFlow)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum MacroKind {
    /// `vec![a, b]`
    List,
    /// `vec![a; n]`
    Repeat,
    /// Prints, asserts or compares, and gives no float.
    Report,
    Panic,
    /// Gives text.
    Format,
    /// Appends text to its first argument.
    Write,
    /// `dbg!` of one value, which it returns.
    Debug,
    /// ndarray's `array![..]`
    Array,
    /// ndarray's `s![..]`. Each bit says whether a `;` follows that argument.
    Slices(u64),
    /// nalgebra's `matrix![..]` and its kin, with so many entries between one `;` and the next.
    Matrix(usize),
}
