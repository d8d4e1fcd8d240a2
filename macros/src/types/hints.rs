//! What the names and the uses of a value suggest of its type, where nothing proves that.
//!
//! A hint only chooses between ways to differentiate. The way that a wrong one chooses does not
//! compile. Hints go into the same terms as proofs do, once those have been copied.

use super::Inference;
use super::terms::{Head, Term, Usage};
use crate::hir::shapes::is_place;
use crate::hir::{Expr, ExprCall, ExprMethodCall, arrays};
use crate::library::arrays::{Alias, Sort, Use};
use crate::library::paths::{self, last_name};
use crate::library::spelling::is_capitalised;
use crate::library::{Fact, Iterate, Method, Name, Wrapper};
use syn::{Path, Type};

/// A variable that is typed by a later use passes that on in the next round.
const ROUNDS: usize = 3;

pub enum Clue {
    Is(Term, Head),
    /// The two seem to be of one type.
    Same(Term, Term),
    /// A value goes to a place, a branch's result or a parameter.
    Coerced {
        from: Term,
        to: Term,
    },
    Used(Term, Usage),
    Method(MethodClue),
    /// Arithmetic, a `*` or a `?`, which gives an array if it is given one.
    Operation {
        operands: Vec<Term>,
        result: Term,
        is_arithmetic: bool,
    },
    Item {
        items: Term,
        item: Term,
    },
}

pub struct MethodClue {
    pub receiver: Term,
    pub arguments: Vec<Term>,
    pub result: Term,
    name: Name,
    class: Method,
    on_array: Option<arrays::ArrayMethod>,
    is_on_place: bool,
    has_turbofish: bool,
}

impl MethodClue {
    pub fn new(call: &ExprMethodCall, receiver: Term, arguments: Vec<Term>, result: Term) -> Self {
        MethodClue {
            receiver,
            arguments,
            result,
            name: call.name,
            class: call.class(),
            on_array: arrays::method(call),
            is_on_place: is_place(&call.receiver),
            has_turbofish: call.turbofish.is_some(),
        }
    }

    fn is_adaptor(&self) -> bool {
        self.name.is(Fact::Adaptor(self.arguments.len()))
    }
}

fn head_of(wrapper: Wrapper) -> Head {
    if wrapper == Wrapper::Option { Head::Option } else { Head::Wrapper(wrapper) }
}

/// What the name of a type suggests.
pub fn of_type(ty: &Type, path: &Path) -> Option<Head> {
    match paths::name(path) {
        _ if Alias::of(ty).is_some() => Some(Head::Array(Sort::Array)),
        name if name.is(Fact::Map) => Some(Head::Map),
        name => Wrapper::named(name).map(head_of),
    }
}

/// What the spelling of an expression suggests, whatever its operands are.
pub fn of_spelling(expr: &Expr) -> Option<Head> {
    let of_variant = |variant: &Expr| {
        let path = variant.item().filter(|it| last_name(&it.path).is_some_and(is_capitalised))?;
        path.name.gives().map(head_of)
    };
    let of_function = |call: &ExprCall| {
        let is_map = paths::names(&call.func.item()?.path).any(|name| name.is(Fact::Map));
        is_map
            .then_some(Head::Map)
            .or(arrays::makes_array(call).then_some(Head::Array(Sort::Array)))
    };
    match expr {
        Expr::Call(call) => of_variant(&call.func).or_else(|| of_function(call)),
        Expr::Macro(call) => matches!(call.mac.name, Name::array | Name::stack | Name::concatenate)
            .then_some(Head::Array(Sort::Array)),
        _ => of_variant(expr),
    }
}

impl Inference {
    /// Heads pass from operands to results, and usages the other way.
    pub(super) fn follow_clues(&mut self) {
        let clues = std::mem::take(&mut self.clues);
        self.types.terms.forgive_conflicts();
        for _ in 0..ROUNDS {
            let before = self.types.terms.changes();
            clues.iter().for_each(|clue| self.forwards(clue));
            self.solve();
            if self.types.terms.changes() == before {
                break;
            }
        }
        // A variable is used after it is given its value, but the function's result is known first.
        let (known, later): (Vec<_>, Vec<_>) =
            clues.iter().partition(|it| matches!(it, Clue::Used(..)));
        known.into_iter().chain(later.into_iter().rev()).for_each(|clue| self.backwards(clue));
    }

    fn head(&self, term: Term) -> Option<Head> {
        self.behind(term).map(|(head, _)| head)
    }

    fn suggest(&mut self, term: Term, head: Head) {
        let term = self.types.terms.peeled(term).0;
        if self.types.terms.shape(term).is_none() {
            let part = matches!(head, Head::Option | Head::Iterator).then(|| self.fresh());
            let known = self.types.terms.known(head, Vec::from_iter(part));
            self.unify(term, known);
        }
    }

    fn forwards(&mut self, clue: &Clue) {
        let array = Head::Array(Sort::Array);
        match *clue {
            Clue::Is(term, ref head) => self.suggest(term, head.clone()),
            Clue::Same(a, b) => self.unify(a, b),
            Clue::Operation { ref operands, result, .. } => {
                if operands.iter().any(|&it| self.head(it) == Some(array.clone())) {
                    self.suggest(result, array);
                }
            }
            Clue::Item { items, item } if self.head(items) == Some(Head::Array(Sort::Parts)) => {
                self.suggest(item, array)
            }
            Clue::Method(ref call) => {
                self.of_method(call).into_iter().for_each(|it| self.suggest(call.result, it))
            }
            Clue::Item { .. } | Clue::Used(..) | Clue::Coerced { .. } => {}
        }
    }

    /// What a method gives, by its name and by what its receiver seems to be.
    fn of_method(&mut self, call: &MethodClue) -> Option<Head> {
        let (name, array) = (call.name, Head::Array(Sort::Array));
        let receiver = self.head(call.receiver);
        let is_evident =
            |it: &&arrays::ArrayMethod| it.is_distinctive || receiver == Some(array.clone());
        if let Some(method) = call.on_array.as_ref().filter(is_evident) {
            if method.uses != Use::Measures {
                self.suggest(call.receiver, array);
            }
            return method.gives.map(Head::Array);
        }
        match (receiver, call.class) {
            // The table takes a `Result` of an array for that array.
            (Some(head @ Head::Array(_)), Method::Unwrap) => Some(head),
            (Some(Head::Map), _) if name == Name::clone => Some(Head::Map),
            _ if name.is(Fact::ParallelSource) => Some(Head::Parallel),
            (Some(Head::Parallel), _) => {
                (!name.is(Fact::ParallelConsumer)).then_some(Head::Parallel)
            }
            (Some(head @ (Head::Option | Head::Wrapper(_))), _) if name.is(Fact::KeepsWrapper) => {
                Some(head)
            }
            (Some(Head::Array(Sort::Parts)), _) if name == Name::into_iter => {
                let item = self.types.terms.known(array, []);
                let parts = self.types.terms.known(Head::Iterator, [item]);
                self.unify(call.result, parts);
                None
            }
            (Some(Head::Iterator), _) if call.is_adaptor() => Some(Head::Iterator),
            (_, Method::Iterate(Iterate::Copied)) => None,
            // A user's type may well have these.
            (
                _,
                Method::Iterate(Iterate::Take | Iterate::Skip | Iterate::Zip | Iterate::Reverse),
            ) if call.is_on_place => None,
            (_, Method::Iterate(_)) => Some(Head::Iterator),
            _ if name == Name::take && call.arguments.is_empty() => Some(Head::Option),
            _ => name.gives().map(head_of),
        }
    }

    fn backwards(&mut self, clue: &Clue) {
        let terms = &mut self.types.terms;
        match *clue {
            Clue::Used(term, usage) => terms.note(term, usage),
            Clue::Coerced { from, to } => {
                for usage in [Usage::Iterated, Usage::Stepped, Usage::Opened] {
                    if terms.is(to, usage) {
                        terms.note(from, usage);
                    }
                }
            }
            Clue::Item { items, .. } => terms.note(items, Usage::Iterated),
            Clue::Operation { ref operands, result, is_arithmetic: true } => {
                let is_integer = |&term: &Term| matches!(terms.shape(term), Some((Head::Int, _)));
                if operands.iter().any(is_integer) {
                    terms.note(result, Usage::Counted);
                }
                for usage in [Usage::Counted, Usage::Position]
                    .into_iter()
                    .filter(|&it| terms.is(result, it))
                    .collect::<Vec<_>>()
                {
                    operands.iter().for_each(|&operand| terms.note(operand, usage));
                }
            }
            Clue::Method(ref call) => self.of_receiver(call),
            Clue::Is(..) | Clue::Same(..) | Clue::Operation { .. } => {}
        }
    }

    /// What a method, and the use of its result, show of its receiver and its arguments.
    fn of_receiver(&mut self, call: &MethodClue) {
        let MethodClue { receiver, result, name, .. } = *call;
        let (terms, passes) = (&mut self.types.terms, call.is_adaptor());
        // Arrays have some of these, and an `Option` can head a loop.
        let is_common = matches!(name, Name::map | Name::flatten | Name::copied | Name::cloned);
        let is_typed_total = matches!(name, Name::sum | Name::product) && call.has_turbofish;
        let is_iterated = passes && terms.is(result, Usage::Iterated);
        if name.is(Fact::OfIterator)
            || is_typed_total
            || passes && terms.is(result, Usage::Stepped)
            || is_iterated && !is_common
        {
            terms.note(receiver, Usage::Stepped);
        }
        if is_iterated || name.is(Fact::OfSequence) || terms.is(receiver, Usage::Stepped) {
            terms.note(receiver, Usage::Iterated);
        }
        if name.is(Fact::Opens)
            || is_common && name != Name::flatten && terms.is(result, Usage::Opened)
        {
            terms.note(receiver, Usage::Opened);
        }
        let usage = match (name, call.class) {
            (Name::zip | Name::chain | Name::extend, _) => Usage::Iterated,
            (_, Method::View { .. } | Method::Iterate(_)) => Usage::Counted,
            _ => return,
        };
        call.arguments.iter().for_each(|&argument| terms.note(argument, usage));
    }
}
