//! Spares the copy in a variable, a struct, a tuple or an `Option` that holds a reference or a handle.
//!
//! What the function reads through such a part, it reads from the part's source. For a call that is
//! given the holder, the two adjoints change places, if they are of one type.

use super::Steady;
use super::sharing::{Position, Sharing, gains, ops};
use crate::ir::*;
use crate::names;
use crate::types::Ty;
use proc_macro2::Span;
use std::collections::HashMap;

/// More would make the code of each call long.
const MOST_PLACES: usize = 16;

struct Held {
    part: Place,
    source: Place,
    maker: Position,
    /// The number of `source` among the places of `maker`.
    at: usize,
    copy: HeldCopy,
}

struct Holders<'t> {
    tables: &'t Tables,
    sharing: Sharing<'t>,
    steady: Steady,
    parts: HashMap<AdjointId, Vec<Held>>,
}

pub fn hold(body: &mut Body) {
    let tables = &body.tables;
    let mut holders = Holders {
        tables,
        sharing: Sharing::new(tables),
        steady: Steady::of(tables),
        parts: HashMap::new(),
    };
    let mut changed = Vec::new();
    for (position, op) in ops(tables) {
        let (sources, exchanges) = holders.used(op, position);
        holders.made(op, position, &sources);
        changed.push((position, sources, exchanges));
    }
    // What a pointer or a closure reads is no place of an operation.
    let sites = tables.pointers.iter().flat_map(|it| it.sites.iter().flatten());
    let loans = tables.calls().flat_map(|call| &call.loans).map(|loan| &loan.place);
    for root in sites.chain(loans).filter_map(Place::own_root) {
        holders.parts.remove(&root);
    }
    let all = holders.parts.values().flatten();
    body.held = all.map(|it| ((SegmentId(it.maker.0), it.maker.1, it.at), it.copy)).collect();

    for ((segment, at), sources, exchanges) in changed {
        let op = &mut body.tables.segments[segment].ops[at];
        for (at, source) in sources {
            *op.places_mut().swap_remove(at) = source;
        }
        if let Op::Call(call) = op {
            call.exchanges = exchanges;
        }
    }
}

impl Holders<'_> {
    fn is_in_one(&self, place: &Place) -> bool {
        place.own_root().is_some_and(|root| self.parts.contains_key(&root))
    }

    /// The places of `op` that lie in a source, by their numbers, and what it exchanges.
    fn used(&mut self, op: &Op, user: Position) -> (HashMap<usize, Place>, Vec<Exchange>) {
        let (places, mut sources, mut exchanges) = (op.places(), HashMap::new(), Vec::new());
        // With two, one may be read from the source whose adjoint the other has taken.
        let may_exchange = op.call().is_some_and(|call| call.is_users)
            && places.iter().filter(|it| self.is_in_one(it)).count() == 1;
        for (at, place) in places.iter().enumerate() {
            let parts = place.own_root().and_then(|root| self.parts.get_mut(&root));
            for Held { part, source, maker, copy, .. } in parts.into_iter().flatten() {
                let pairs = place.steps.iter().zip(&part.steps);
                let common = pairs.take_while(|(a, b)| is_same(a, b)).count();
                // A loan may have the source borrowed. A copied float is better summed in a variable.
                let is_at_hand = self.sharing.writers(source, *maker, user) == Some(Vec::new())
                    && op.call().is_none_or(|call| {
                        call.loans.is_empty() && (common > 0 || gains(op, at, place))
                    });
                let exchanged = exchanges.iter().map(|it: &Exchange| &it.source);
                let mut others = places.iter().copied().chain(exchanged);
                let is_free = !others.any(|other| self.tables.may_overlap(other, source));
                let frame = self.tables.segments[maker.0].frame;
                let steady = self.steady.outermost(self.tables, source, frame);
                if is_at_hand && common == part.steps.len() {
                    let steps = [&source.steps, &place.steps[common..]].concat();
                    sources.insert(at, Place { root: source.root.clone(), steps });
                } else if is_at_hand
                    && may_exchange
                    && common == place.steps.len()
                    && (is_free || steady.is_some())
                {
                    exchanges.push(Exchange {
                        part: part.clone(),
                        source: source.clone(),
                        is_free,
                        steady,
                    });
                    if steady.is_none() {
                        *copy = HeldCopy::UnlessExchanged.max(*copy);
                    }
                } else if !place.is_apart_from(part) {
                    *copy = HeldCopy::Needed;
                }
            }
        }
        (sources, exchanges)
    }

    /// Notes a holder that `op` makes, some of whose places have been replaced by `sources`.
    fn made(&mut self, op: &Op, maker: Position, sources: &HashMap<usize, Place>) -> Option<()> {
        let (tables, Op::Store { to, from, span }) = (self.tables, op) else { return None };
        let holder = to.whole().filter(|&it| self.sharing.is_made_once(it))?;
        // Else a later turn could read it before this store.
        (tables[holder].frame == tables.segments[maker.0].frame).then_some(())?;
        let places = op.places();
        (places.len() <= MOST_PLACES).then_some(())?;
        let held = |(steps, written): (Vec<Step>, &Place)| {
            let at = places.iter().position(|it| std::ptr::eq(*it, written))?;
            let source = sources.get(&at).unwrap_or(written).clone();
            // A loop that reads a copy of an element is quicker with that in registers.
            let is_element = source.steps.iter().any(|it| matches!(it.part, Part::Element(_)));
            let gains = may_be_costly(tables, &source, maker) && !(steps.is_empty() && is_element);
            let part = Place { root: to.root.clone(), steps };
            (gains && !self.is_in_one(&source)).then_some(Held {
                part,
                source,
                maker,
                at,
                copy: HeldCopy::Unread,
            })
        };
        let parts = Vec::from_iter(parts_of(from, *span).into_iter().filter_map(held));
        self.parts.extend((!parts.is_empty()).then_some((holder, parts)));
        Some(())
    }
}

/// The steps to each part of what is stored, with its source.
fn parts_of(from: &Stored, span: Span) -> Vec<(Vec<Step>, &Place)> {
    let mut left = match from {
        Stored::Copy(source) => vec![(Vec::new(), source)],
        Stored::Parts(parts) => {
            let is_plain = |step: &Step| {
                matches!(step.part, Part::Field(..) | Part::Element(_) | Part::Payload)
            };
            let parts = parts.iter().filter(|(step, _)| is_plain(step));
            parts.map(|(step, source)| (vec![step.clone()], source)).collect()
        }
        _ => Vec::new(),
    };
    let mut found = Vec::new();
    while let Some((steps, source)) = left.pop() {
        let further = |part: Part| [&steps[..], &[part.at(span)]].concat();
        match source {
            Source::Place(place) => found.push((steps, place)),
            Source::Maybe(payload, None) => left.push((further(Part::Payload), payload)),
            Source::Tuple(parts) => left.extend(
                parts
                    .iter()
                    .enumerate()
                    .map(|(at, it)| (further(Part::Field(at.into(), None)), it)),
            ),
            _ => {}
        }
    }
    found
}

/// Unless it is a float, or the turn at hand has paid for making it.
fn may_be_costly(tables: &Tables, source: &Place, (segment, _): Position) -> bool {
    let Some(root) = source.own_root() else { return false };
    let narrow = |ty: &Ty, step: &Step| match step.part {
        Part::Element(_) | Part::FromEnd(_) => ty.element().cloned(),
        _ => step.part.narrows().then(|| ty.clone()),
    };
    let ty = source.steps.iter().try_fold(tables[root].ty.clone(), |ty, step| narrow(&ty, step));
    let is_older = matches!(tables[root].origin, AdjointOrigin::Sink)
        || tables[root].frame != tables.segments[segment].frame;
    // A user's `Index` may give another place each time.
    is_older
        && source.hooks().count() == source.views().count()
        && ty.is_none_or(|ty| ty.peeled().float().is_none() && !ty.is_discrete())
}

fn is_same(a: &Step, b: &Step) -> bool {
    a.hook.is_none()
        && match (&a.part, &b.part) {
            (Part::Field(a, of), Part::Field(b, other)) => {
                names::is_same_member(a, b)
                    && of.as_ref().zip(other.as_ref()).is_none_or(|(a, b)| a == b)
            }
            (a, b) => a == b,
        }
}
