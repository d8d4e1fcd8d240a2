//! One turn of a loop or a whole function, as operations on numbers alone. Nothing here knows of lanes.

mod building;

use super::shape::Shape;
use crate::library::Name;
use crate::types::Float;
use proc_macro2::TokenStream;
use std::collections::HashMap;
use syn::Member;

macro_rules! ids {
    ($($Id:ident)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $Id(pub usize);
    )*};
}
ids!(Id Variable Buffer RegionId);

/// What runs once: the function, or what counts the turns.
pub const PRELUDE: RegionId = RegionId(0);
pub const TURN: RegionId = RegionId(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Float,
    /// That of a float, in any number of directions.
    Tangent,
    Int,
    Bool,
    /// A shared reference into an input.
    Place,
    Unit,
}

impl Kind {
    pub fn is_real(self) -> bool {
        matches!(self, Kind::Float | Kind::Tangent)
    }
}

/// A term of a tangent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Share {
    pub tangent: Id,
    pub slope: Option<Id>,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Min,
    Max,
    And,
    Or,
    Less,
    AtMost,
    Equal,
}

/// How a number is read from a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// It has the kernel's own precision, or is no float.
    Exact,
    /// It has the other precision.
    Cast,
    /// Its type is out of sight, and is taken to be the value's.
    Guess,
    /// Its type is out of sight, and is cast to a float.
    AnyNumber,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Op {
    /// As it was written.
    Float(String),
    Int(i64),
    Bool(bool),
    LargestSize,
    /// The number of the region's turn.
    Counter(RegionId),
    /// How many it has taken, for a loop that may end early.
    Turns(RegionId),
    Input(usize),
    Element(Id, Id),
    Field(Id, Member),
    Pointee(Id),
    /// The slice of a vector.
    Elements(Id),
    Length(Id),
    Read(Id, Reading),
    /// The same float or place, with no derivative.
    Detached(Id),
    /// The same float, whose type has been written.
    Typed(Id),
    /// The same float, which `as` has given the kernel's precision.
    Cast(Id),
    /// The same integer, which has to be equal in all turns.
    Agreed(Id),
    /// Also of a `bool`.
    Negate(Id),
    Binary(Binary, Id, Id),
    ToFloat(Id),
    /// Of a `bool`, or of a float as `as` would make it this type.
    ToInt(Id, Name),
    Method(Name, Vec<Id>),
    Get(Variable),
    Load(Buffer, Id),
    /// The same float, which is the next of the varied arguments.
    Lifted(Id),
    /// The tangent that is given for that.
    Direction(Id),
    /// Of a method by its operand of this number. The result follows the operands.
    Slope(Name, usize, Vec<Id>),
    /// The partial of that slope by the operand of this number.
    Curve(Id, usize),
    Combination(Vec<Share>),
    /// The floats that one of [`Program::calls`] gives for these numbers.
    Call(usize, Vec<Id>),
    /// The second float, with the derivative of the first.
    Revalued(Id, Id),
    /// The kernel gives up unless this holds, as where the function would panic.
    Check(Id),
}

/// The operands of `$op`, as references of the kind that it is.
macro_rules! operands {
    ($op:expr, $iter:ident) => {{
        use Op::*;
        match $op {
            Float(_) | Int(_) | Bool(_) | LargestSize | Counter(_) | Turns(_) | Input(_)
            | Get(_) => Vec::new(),
            Field(a, _)
            | Pointee(a)
            | Elements(a)
            | Length(a)
            | Read(a, _)
            | Detached(a)
            | Typed(a)
            | Cast(a)
            | Agreed(a)
            | Negate(a)
            | ToFloat(a)
            | ToInt(a, _)
            | Load(_, a)
            | Lifted(a)
            | Direction(a)
            | Curve(a, _)
            | Check(a) => vec![a],
            Element(a, b) | Binary(_, a, b) | Revalued(a, b) => vec![a, b],
            Method(_, arguments) | Slope(_, _, arguments) | Call(_, arguments) => {
                arguments.$iter().collect()
            }
            Combination(shares) => shares
                .$iter()
                .flat_map(|Share { tangent, slope, .. }| slope.$iter().chain([tangent]))
                .collect(),
        }
    }};
}

impl Op {
    pub fn operands(&self) -> Vec<Id> {
        operands!(self, iter).into_iter().copied().collect()
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Id> {
        operands!(self, iter_mut)
    }
}

pub struct Definition {
    pub op: Op,
    pub kind: Kind,
    pub region: RegionId,
}

#[derive(Clone, Copy)]
pub enum Statement {
    Define(Id),
    Set(Variable, Id),
    Reserve(Buffer, Id),
    Store {
        buffer: Buffer,
        at: Id,
        value: Id,
        adds: bool,
    },
    /// Adds to the sum of this number.
    Term(usize, Id),
    Run(RegionId),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Once,
    Repeats(Id),
    OnlyIf(Id),
}

pub struct Region {
    pub parent: Option<RegionId>,
    pub control: Control,
    /// The flag that ends its loop early, and its [`Op::Turns`].
    pub until: Option<(Variable, Id)>,
    pub statements: Vec<Statement>,
}

impl Region {
    pub fn definitions(&self) -> impl Iterator<Item = Id> + Clone {
        self.statements
            .iter()
            .filter_map(|it| if let Statement::Define(id) = it { Some(*id) } else { None })
    }
}

/// What becomes of the terms.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Sum,
    /// By `Min` or `Max`.
    Extremum(Binary),
    /// Each turn has one, which is an item of a map.
    Map(Destination),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Collected,
    /// Onto this input.
    Pushed(usize),
    /// In this input, at this index.
    Stored(usize, Id),
}

/// A place outside that the program reads.
#[derive(Clone)]
pub struct Input {
    pub place: TokenStream,
    pub shape: Shape,
    pub is_varied: bool,
    /// It is a constant, which the kernel names itself so that the optimiser knows its value.
    pub is_item: bool,
}

/// A method that is taken for a library's, though a trait of the user's could be found first.
pub struct Lookup {
    pub receiver: Shape,
    pub method: Name,
    pub arguments: Vec<Kind>,
}

pub struct Program {
    pub float: Float,
    /// Otherwise it is a whole function, whose terms are the floats of its value.
    pub is_turn: bool,
    pub definitions: Vec<Definition>,
    pub regions: Vec<Region>,
    /// The kind of each, and where it is declared.
    pub variables: Vec<(Kind, RegionId)>,
    /// Whether each was declared outside the loop.
    pub buffers: Vec<bool>,
    pub inputs: Vec<Input>,
    /// The value of each sum before the loop.
    pub sums: Vec<Id>,
    /// `None` until the turn has a term.
    pub goal: Option<Goal>,
    pub lookups: Vec<Lookup>,
    /// The structs that the turn makes, whose drop must do nothing.
    pub structs: Vec<Shape>,
    /// The macros that it takes for the library's.
    pub macros: Vec<syn::Path>,
    /// Those of nested entry points, which name their operands.
    pub calls: Vec<TokenStream>,
    pub current: RegionId,
    /// How many statements write to memory.
    pub writes: usize,
    known: HashMap<(Op, Kind), Id>,
    /// What has been read from or written to memory, and is still there.
    latest: HashMap<Op, Id>,
}

impl std::ops::Index<Id> for Program {
    type Output = Definition;
    fn index(&self, id: Id) -> &Definition {
        &self.definitions[id.0]
    }
}

impl Program {
    pub fn new(float: Float, is_turn: bool) -> Self {
        let prelude =
            Region { parent: None, control: Control::Once, until: None, statements: Vec::new() };
        Program {
            float,
            is_turn,
            definitions: Vec::new(),
            regions: vec![prelude],
            variables: Vec::new(),
            buffers: Vec::new(),
            inputs: Vec::new(),
            sums: Vec::new(),
            goal: None,
            lookups: Vec::new(),
            structs: Vec::new(),
            macros: Vec::new(),
            calls: Vec::new(),
            current: PRELUDE,
            writes: 0,
            known: HashMap::new(),
            latest: HashMap::new(),
        }
    }

    /// From `region` outwards.
    pub fn around(&self, region: RegionId) -> impl Iterator<Item = RegionId> {
        std::iter::successors(Some(region), |it| self.regions[it.0].parent)
    }

    pub fn statements(&self) -> impl Iterator<Item = (RegionId, Statement)> {
        let regions = self.regions.iter().enumerate();
        regions.flat_map(|(at, it)| it.statements.iter().map(move |&it| (RegionId(at), it)))
    }

    /// The statements within `region`, in the order of the source.
    pub fn in_order(&self, region: RegionId) -> Vec<(RegionId, Statement)> {
        let mut all = Vec::new();
        for &statement in &self.regions[region.0].statements {
            all.push((region, statement));
            if let Statement::Run(inner) = statement {
                all.extend(self.in_order(inner));
            }
        }
        all
    }

    /// `region`, and the branches within it that are outside its loops.
    pub fn arms_of(&self, region: RegionId) -> Vec<RegionId> {
        let inner = self.regions[region.0].statements.iter().flat_map(|it| match *it {
            Statement::Run(inner) if let Control::OnlyIf(_) = self.regions[inner.0].control => {
                self.arms_of(inner)
            }
            _ => Vec::new(),
        });
        [region].into_iter().chain(inner).collect()
    }

    /// A fifth power of a larger float leaves the range.
    pub fn moderate(&self) -> &'static str {
        if self.float == Float::F64 { "1e61" } else { "3e7" }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.goal, Some(Goal::Map(_)))
    }

    /// The input and the index, if `place` is an element of an input.
    pub fn element_of_input(&self, place: Id) -> Option<(usize, Id)> {
        let Op::Element(mut sequence, at) = self[place].op else { return None };
        if let Op::Elements(vector) = self[sequence].op {
            sequence = vector;
        }
        if let Op::Input(input) = self[sequence].op { Some((input, at)) } else { None }
    }

    pub fn constant(&self, id: Id) -> Option<i64> {
        if let Op::Int(value) = self[id].op { Some(value) } else { None }
    }
}
