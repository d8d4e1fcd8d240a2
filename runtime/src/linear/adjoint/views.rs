//! A shared reference or a clone that a call returns, whose adjoint is a part of its lender's.
//!
//! The caller cannot tell a reference from a value. So each result keeps an adjoint of its own, which
//! is always right, and a view only spares it the cost of growing that to the element at hand.

use super::lens::Focus;
use super::sink::Sink;
use super::transfer::Pass;
use crate::data::slot::{Kind, Slot};
use crate::linear::sweep::{Pullback, SecondOrder, delegate, supports};
use crate::tape::Tape;
use core::marker::PhantomData;

/// Finds a `P` in the adjoint of the lender.
pub struct View<Lender: ?Sized, P: ?Sized, Focus> {
    /// An `Option`, which is `None` if the reference came from a call that had no view, or `Sure`.
    focus: Focus,
    length: usize,
    adjoints: PhantomData<fn(&Lender, &P)>,
}

impl<Lender: ?Sized, P: ?Sized, Focus: Copy> Clone for View<Lender, P, Focus> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Lender: ?Sized, P: ?Sized, Focus: Copy> Copy for View<Lender, P, Focus> {}

/// The focus of a function that always has one.
#[derive(Clone, Copy)]
pub struct Sure<Focus>(Focus);

pub trait MaybeFocus: Copy {
    type Focus;
    fn focus(self) -> Option<Self::Focus>;
}

impl<Focus: Copy> MaybeFocus for Sure<Focus> {
    type Focus = Focus;
    #[inline(always)]
    fn focus(self) -> Option<Focus> {
        Some(self.0)
    }
}

impl<Focus: Copy> MaybeFocus for Option<Focus> {
    type Focus = Focus;
    #[inline(always)]
    fn focus(self) -> Self {
        self
    }
}

#[inline(always)]
pub fn view<Lender: Slot + ?Sized, P: ?Sized, Focus>(
    length: usize,
    focus: Focus,
) -> View<Lender, P, Sure<Focus>>
where
    Focus: for<'a> Fn(Sink<'a, Lender>) -> Option<&'a mut P>,
{
    View { focus: Sure(focus), length, adjoints: PhantomData }
}

impl<Lender: ?Sized, P: ?Sized, Focus> View<Lender, P, Sure<Focus>> {
    #[inline(always)]
    pub fn only_if(self, is_found: bool) -> View<Lender, P, Option<Focus>> {
        let View { focus: Sure(focus), length, adjoints } = self;
        View { focus: if is_found { Some(focus) } else { None }, length, adjoints }
    }
}

/// A view of a twin whose signature cannot name the focus.
pub type ErasedView<'t, Lender, P> = View<Lender, P, Option<Focus<'t, Lender, P>>>;

impl<'t, Lender: Slot + ?Sized, P: ?Sized> ErasedView<'t, Lender, P> {
    /// For a result of this length that has no place in the lender.
    #[inline(always)]
    pub fn none(length: usize) -> Self {
        View { focus: None, length, adjoints: PhantomData }
    }

    #[inline(always)]
    pub fn of<F>(
        View { focus, length, adjoints }: View<Lender, P, Option<F>>,
        tape: &'t Tape,
    ) -> Self
    where
        F: for<'a> Fn(Sink<'a, Lender>) -> Option<&'a mut P> + Copy + 't,
    {
        View {
            focus: focus.map(|focus| tape.keep(focus) as Focus<'t, Lender, P>),
            length,
            adjoints,
        }
    }
}

/// The view of a clone, which is all of its original.
pub struct CloneView<A>(PhantomData<fn(&A)>);

impl<A> Clone for CloneView<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for CloneView<A> {}

impl<A> CloneView<A> {
    pub(crate) const NEW: Self = CloneView(PhantomData);

    #[inline(always)]
    pub fn is_found(&self) -> bool {
        true
    }
}

impl<A: Pass<Own> + ?Sized, Own: Slot> Viewed<A, Own> for CloneView<Own> {
    type Part = Own;

    #[inline(always)]
    fn follow<'a>(
        self,
        holds: bool,
        lender: Option<&'a mut A>,
        own: &'a mut Own,
    ) -> Option<&'a mut Own> {
        if holds { lender?.pass().open(()) } else { Some(own) }
    }

    #[inline(always)]
    fn find(self, lender: Option<&mut A>, _: Kind<Own>) -> Option<&mut Own> {
        lender?.pass().open(())
    }
}

/// What any other call has in its place.
#[derive(Clone, Copy)]
pub struct NoView;

/// `A` is the adjoint of the lender, and `Own` that of the result.
pub trait Viewed<A: ?Sized, Own>: Copy {
    type Part: ?Sized;

    /// The view `holds` unless the lender has been written since the call.
    fn follow<'a>(
        self,
        holds: bool,
        lender: Option<&'a mut A>,
        own: &'a mut Own,
    ) -> Option<&'a mut Self::Part>;

    /// For another view, which is found only if this one is.
    fn find(self, lender: Option<&mut A>, _own: Kind<Own>) -> Option<&mut Self::Part>;
}

impl<A: ?Sized, Own> Viewed<A, Own> for NoView {
    type Part = Own;

    #[inline(always)]
    fn follow<'a>(self, _: bool, _: Option<&'a mut A>, own: &'a mut Own) -> Option<&'a mut Own> {
        Some(own)
    }

    #[inline(always)]
    fn find(self, _: Option<&mut A>, _: Kind<Own>) -> Option<&mut Own> {
        None
    }
}

impl<A, Own, Lender, P, Focus> Viewed<A, Own> for View<Lender, P, Focus>
where
    A: Pass<Lender> + ?Sized,
    Lender: Slot + ?Sized,
    P: Slot<Owned = Own> + ?Sized,
    Focus: MaybeFocus<Focus: for<'a> Fn(Sink<'a, Lender>) -> Option<&'a mut P>>,
{
    type Part = P;

    #[inline(always)]
    fn follow<'a>(
        self,
        holds: bool,
        lender: Option<&'a mut A>,
        own: &'a mut Own,
    ) -> Option<&'a mut P> {
        match self.focus.focus() {
            Some(focus) if holds => focus(lender?.pass()),
            _ => Some(P::fit(own, self.length)),
        }
    }

    #[inline(always)]
    fn find(self, lender: Option<&mut A>, _: Kind<Own>) -> Option<&mut P> {
        self.focus.focus()?(lender?.pass())
    }
}

impl NoView {
    #[inline(always)]
    pub fn is_found(&self) -> bool {
        false
    }
}

impl<Lender: ?Sized, P: ?Sized, Focus: MaybeFocus> View<Lender, P, Focus> {
    #[inline(always)]
    pub fn is_found(&self) -> bool {
        self.focus.focus().is_some()
    }
}

/// The pullback of a function that returns a reference into its argument number `AT`.
#[derive(Clone, Copy)]
pub struct Viewing<Back, V, const AT: usize>(pub Back, pub V);

supports!([Back, V, const AT: usize] Viewing<Back, V, AT>, as Back);
delegate!([G, Sinks, Back, V: Copy, const AT: usize] Viewing<Back, V, AT>: G, Sinks => Back: G, Sinks;
    |this, seed, sinks| this.0, seed, sinks; |tangent| tangent);

/// Asks a pullback for a view into the argument number `AT`.
pub struct Viewer<Back, const AT: usize>(pub Back);

pub trait HasView<const AT: usize> {
    type Back;
    type View;
    fn split_view(self) -> (Self::Back, Self::View);
}

impl<Back, V, const AT: usize> HasView<AT> for Viewing<Back, V, AT> {
    type Back = Back;
    type View = V;

    #[inline(always)]
    fn split_view(self) -> (Back, V) {
        (self.0, self.1)
    }
}

impl<Back: HasView<AT>, const AT: usize> Viewer<Back, AT> {
    #[inline(always)]
    pub fn with_view(self) -> (Back::Back, Back::View) {
        self.0.split_view()
    }
}

/// Stands for the pullback of a call whose result is reached through its view alone, and so has no
/// seed.
pub struct Bypassed<Back>(PhantomData<Back>);

impl<Back> Clone for Bypassed<Back> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Back> Copy for Bypassed<Back> {}

supports!([Back] Bypassed<Back>, as Back);

impl<Seed, Sinks, Back: Pullback<Seed, Sinks>> Pullback<Seed, Sinks> for Bypassed<Back> {
    const ORDER: u8 = Back::ORDER;

    #[inline(always)]
    fn pull(self, _: Seed, _: Sinks) {}

    #[inline(always)]
    fn push(self, blank: Seed, _: Sinks, _: SecondOrder) -> Seed {
        blank
    }
}

type SureViewer<Back, Lender, P, Focus, const AT: usize> =
    Viewer<Viewing<Back, View<Lender, P, Sure<Focus>>, AT>, AT>;

impl<Back, Lender: ?Sized, P: ?Sized, Focus, const AT: usize>
    SureViewer<Back, Lender, P, Focus, AT>
{
    /// For such a call.
    #[inline(always)]
    pub fn bypassed(self) -> SureViewer<Bypassed<Back>, Lender, P, Focus, AT> {
        Viewer(Viewing(Bypassed(PhantomData), self.0.1))
    }
}

pub trait Viewless<Back>: Sized {
    fn with_view(self) -> (Back, NoView);

    #[inline(always)]
    fn bypassed(self) -> Self {
        self
    }
}

impl<Back, const AT: usize> Viewless<Back> for Viewer<Back, AT> {
    #[inline(always)]
    fn with_view(self) -> (Back, NoView) {
        (self.0, NoView)
    }
}
