//! Lets an adjoint that is only a copy of a part of another be that part.
//!
//! A reference or a clone that a call returns, and what a closure captures, each have an adjoint of their own,
//! which is added to its source at the end. Adding to the source at once comes to the same, as long
//! as nothing writes to that in between, and does not cost its length.

use crate::ir::*;
use crate::library::Name;
use crate::types::Ty;
use std::collections::HashMap;

/// A longer chain of calls, each on the result of the last, would make the code quadratic.
const DEEPEST: usize = 3;

/// An operation, by its segment and its place there. They run in this order.
pub(super) type Position = (usize, usize);

struct Write {
    position: Position,
    place: Place,
    /// For a receiver, which only the twin knows whether it writes.
    mode: Option<WitnessId>,
}

pub(super) struct Sharing<'t> {
    tables: &'t Tables,
    writes: HashMap<AdjointId, Vec<Write>>,
    /// The call or the closure that gave each adjoint its value.
    makers: HashMap<AdjointId, Position>,
    /// The last segment inside each loop.
    ends: Vec<usize>,
}

/// Also finds the place of the result, if that is one which a view could find.
pub fn share(body: &mut Body) {
    let (tables, result) = (&mut body.tables, body.result);
    tables.closures.iter_mut().for_each(|closure| share(&mut closure.body));
    let (mut changed, mut returned) = (Vec::new(), None);
    let (sharing, mut slots) = (Sharing::new(tables), Slots::new(tables));
    for (position, op) in ops(tables) {
        let places = op.places().into_iter().enumerate();
        for (at, place) in places
            .filter(|&(at, place)| gains(op, at, place) || sharing.stores_clone(op, at, place))
        {
            changed.extend(
                sharing.viewed(place, position, DEEPEST, &mut slots).map(|it| (position, at, it)),
            );
        }
    }
    if let Some([Write { position, place, .. }]) = sharing.writes.get(&result).map(Vec::as_slice)
        && let Op::Store { from: Stored::Copy(Source::Place(from)), .. } = sharing.op(*position)
        && place.steps.is_empty()
        && tables.segments[position.0].certain
    {
        let viewed = matches!(tables[result].ty, Ty::Ref { .. })
            .then(|| sharing.viewed(from, *position, DEEPEST, &mut slots))
            .flatten();
        if let Some(viewed) = &viewed {
            changed.push((*position, 1, viewed.clone()));
            changed.sort_by_key(|it| it.0);
        }
        returned = viewed.or(Some(from.clone()));
    }
    let loans = ops(tables).map(|(position, op)| (position, sharing.loans(op, position, &changed)));
    let loans = Vec::from_iter(loans.filter(|(_, loans)| !loans.is_empty()));

    for ((segment, op), at, place) in changed {
        *tables.segments[segment].ops[op].places_mut().swap_remove(at) = place;
    }
    for ((segment, op), found) in loans {
        if let Op::Call(call) = &mut tables.segments[segment].ops[op] {
            call.loans = found;
        }
    }
    slots.declare(tables);
    body.returned = returned;
    super::holders::hold(body);
    mark_sole_views(&mut body.tables);
}

fn mark_sole_views(tables: &mut Tables) {
    let sites = tables.pointers.iter().flat_map(|it| it.sites.iter().flatten());
    let loans = tables.calls().flat_map(|call| &call.loans).map(|loan| &loan.place);
    let mut is_used = vec![false; tables.adjoints.len()];
    for place in tables.ops().flat_map(Op::places).chain(sites).chain(loans) {
        let doubtful = place.views().filter(|view| !view.unless.is_empty()).map(|view| view.own);
        place.own_root().into_iter().chain(doubtful).for_each(|root| is_used[root.0] = true);
    }
    for op in tables.segments.iter_mut().flat_map(|segment| &mut segment.ops) {
        if let Op::Call(call) = op {
            call.is_only_viewed = call.result.is_some_and(|result| !is_used[result.0]);
        }
    }
}

pub(super) fn ops(tables: &Tables) -> impl Iterator<Item = (Position, &Op)> {
    let segments = tables.segments.iter().enumerate();
    segments.flat_map(|(segment, it)| {
        it.ops.iter().enumerate().map(move |(at, op)| ((segment, at), op))
    })
}

/// Whether `op` may do less with its place number `at` than a copy of all that lies before it costs.
pub(super) fn gains(op: &Op, at: usize, place: &Place) -> bool {
    let is_indexed = place.steps.iter().any(|step| step.part.member().is_none());
    match op {
        Op::Call(call) => is_indexed || call.is_users,
        Op::Store { .. } => is_indexed && at > 0,
        _ => false,
    }
}

/// The slots for the views of calls, which are added once the tables are no longer borrowed.
struct Slots {
    first: usize,
    calls: Vec<Position>,
    numbers: HashMap<Position, SlotId>,
}

impl Slots {
    fn new(tables: &Tables) -> Self {
        Slots { first: tables.slots.len(), calls: Vec::new(), numbers: HashMap::new() }
    }

    fn of(&mut self, call: Position) -> SlotId {
        *self.numbers.entry(call).or_insert_with(|| {
            self.calls.push(call);
            SlotId(self.first + self.calls.len() - 1)
        })
    }

    fn declare(self, tables: &mut Tables) {
        for (segment, at) in self.calls {
            let slot =
                tables.add(Slot { frame: tables.segments[segment].frame, kind: SlotKind::Saved });
            tables.segments[segment].slots.push(slot);
            if let Op::Call(call) = &mut tables.segments[segment].ops[at] {
                call.view = Some(slot);
            }
        }
    }
}

impl<'t> Sharing<'t> {
    pub fn new(tables: &'t Tables) -> Self {
        let mut writes = HashMap::<_, Vec<_>>::new();
        for (position, op) in ops(tables) {
            let written = match op {
                Op::Store { to, .. } => vec![(to, None)],
                Op::Call(call) => Vec::from_iter(
                    call.arguments
                        .iter()
                        .filter(|it| it.written)
                        .filter_map(|it| Some((it.place.as_ref()?, it.mode))),
                ),
                _ => Vec::new(),
            };
            for (place, mode) in written {
                for root in tables.roots(place) {
                    writes.entry(root).or_default().push(Write {
                        position,
                        place: place.clone(),
                        mode,
                    });
                }
            }
        }
        let mut ends = vec![0; tables.frames.len()];
        for (at, segment) in tables.segments.iter().enumerate() {
            tables.frames_around(segment.frame).for_each(|frame| ends[frame.0] = at);
        }
        let mut sharing = Sharing { tables, writes, makers: HashMap::new(), ends };
        for (position, op) in ops(tables) {
            sharing.makers.extend(sharing.made_by(op, position));
        }
        sharing
    }

    fn op(&self, (segment, at): Position) -> &'t Op {
        &self.tables.segments[segment].ops[at]
    }

    /// The adjoint that `op` gives its first value, and the maker of that value.
    fn made_by(&self, op: &Op, position: Position) -> Option<(AdjointId, Position)> {
        let writes = |root: AdjointId| self.writes.get(&root).map_or(0, Vec::len);
        match op {
            Op::Call(call) => call.lender.and(call.result).map(|result| (result, position)),
            Op::Store { to, from, .. } => {
                let own = to.whole().filter(|&own| {
                    writes(own) == 1
                        && matches!(
                            self.tables[own].origin,
                            AdjointOrigin::Zero(Some(Pin::Witness(_)))
                        )
                })?;
                match from {
                    Stored::Parts(parts)
                        if parts.iter().any(|(step, _)| {
                            matches!(step.part, Part::Captured { is_lent: true, .. })
                        }) =>
                    {
                        Some((own, position))
                    }
                    // In a branch, it is not the only value.
                    Stored::Copy(Source::Place(from)) if !self.tables[own].temporary => {
                        let from = from.whole().filter(|&it| self.is_as_made(&it.into()))?;
                        let maker = *self.makers.get(&from)?;
                        (maker.0 == position.0
                            && self.tables[own].frame == self.tables.segments[position.0].frame)
                            .then_some((own, maker))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether one store gives this local all the values that it has.
    pub fn is_made_once(&self, root: AdjointId) -> bool {
        self.writes.get(&root).is_some_and(|writes| writes.len() == 1)
            && matches!(self.tables[root].origin, AdjointOrigin::Zero(Some(Pin::Witness(_))))
    }

    /// Whether the place number `at` of `op` is a clone that becomes a part of a value.
    fn stores_clone(&self, op: &Op, at: usize, place: &Place) -> bool {
        let maker = place.whole().and_then(|root| self.op(*self.makers.get(&root)?).call());
        let is_clone = |call: &CallOp| Name::spelled(&call.label()) == Name::clone;
        matches!(op, Op::Store { from: Stored::Parts(_), .. })
            && at > 0
            && maker.is_some_and(is_clone)
    }

    /// Whether nothing writes to `place` but the operation that first gives its root a value.
    fn is_as_made(&self, place: &Place) -> bool {
        let Some(root) = place.own_root() else { return false };
        let maker = self.makers.get(&root).and_then(|&maker| self.op(maker).call());
        let is_result = maker.is_some_and(|call| call.result == Some(root));
        let writes = self.writes.get(&root).map_or(&[][..], Vec::as_slice);
        !is_result || writes.iter().all(|write| write.place.is_apart_from(place))
    }

    /// `None` if something between `maker` and `user` writes to `source`, or `user` can run without
    /// it. Else the modes of the methods that may have.
    pub fn writers(
        &self,
        source: &Place,
        maker: Position,
        user: Position,
    ) -> Option<Vec<WitnessId>> {
        let segments = &self.tables.segments;
        let mut above =
            std::iter::successors(Some(SegmentId(user.0)), |&at| self.tables[at].parent);
        (maker < user && above.any(|at| at.0 == maker.0)).then_some(())?;
        // A loop that started since then may have written in an earlier turn.
        let since = self
            .tables
            .frames_around(segments[user.0].frame)
            .take_while(|&it| it != segments[maker.0].frame);
        let end = since.last().map_or(user, |frame| (self.ends[frame.0] + 1, 0));
        let mut modes = Vec::new();
        for writes in self.tables.roots(source).iter().filter_map(|root| self.writes.get(root)) {
            let later = &writes[writes.partition_point(|it| it.position <= maker)..];
            for write in later.iter().take_while(|it| it.position < end) {
                if !write.place.is_apart_from(source) {
                    modes.push(write.mode.filter(|_| modes.len() < 8)?);
                }
            }
        }
        Some(modes)
    }

    /// `place` as a part of what its root was returned from.
    fn viewed(
        &self,
        place: &Place,
        user: Position,
        depth: usize,
        slots: &mut Slots,
    ) -> Option<Place> {
        let Root::Adjoint(own) = place.root else { return None };
        let maker = *self.makers.get(&own).filter(|_| depth > 0 && self.is_as_made(place))?;
        let CallOp { lender, arguments, span, .. } = self.op(maker).call()?;
        let lender = arguments[(*lender)?].place.as_ref()?;
        let unless = self.writers(lender, maker, user)?;
        let mut found =
            self.viewed(lender, user, depth - 1, slots).unwrap_or_else(|| lender.clone());
        let hook = Hook {
            slot: slots.of(maker),
            frame: self.tables.segments[maker.0].frame,
            lends: false,
        };
        found.steps.push(Step {
            hook: Some(hook),
            view: Some(View { own, unless }),
            ..Part::Opaque.at(*span)
        });
        found.steps.extend(place.steps.iter().cloned());
        Some(found)
    }

    /// What the closures among the arguments of `op` have captured, and can be lent.
    fn loans(&self, op: &Op, user: Position, changed: &[(Position, usize, Place)]) -> Vec<Loan> {
        let (mut loans, Op::Call(_)) = (Vec::new(), op) else { return Vec::new() };
        let viewed = changed[changed.partition_point(|it| it.0 < user)..]
            .iter()
            .take_while(|it| it.0 == user);
        let places = op.places().into_iter().chain(viewed.map(|it| &it.2));
        let mut borrowed = Vec::from_iter(places.flat_map(|place| self.tables.roots(place)));
        for closure in op.places().into_iter().filter_map(Place::whole) {
            let Some(&maker) = self.makers.get(&closure) else { continue };
            let Op::Store { from: Stored::Parts(parts), .. } = self.op(maker) else { continue };
            for (step, source) in parts {
                if let (
                    &Part::Captured { at, is_lent: true, .. },
                    Source::Place(place @ Place { root: Root::Adjoint(_), .. }),
                ) = (&step.part, source)
                    && self.writers(place, maker, user).is_some_and(|modes| modes.is_empty())
                    && !self.tables.roots(place).iter().any(|root| borrowed.contains(root))
                {
                    borrowed.extend(self.tables.roots(place));
                    loans.push(Loan { closure, at, place: place.clone() });
                }
            }
        }
        loans
    }
}
