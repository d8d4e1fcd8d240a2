//! An adjoint that is kept without the zeros of its long lists.

use super::Tangent;
use super::recursion::with_stack;
use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::mem;

/// An item that is kept with its place takes about so many times the room of a float.
const OVERHEAD: usize = 8;

/// Puts a list back, in the place of this number.
type Removed = (usize, Box<dyn Fn(&mut dyn Any)>);

pub struct Packed<A> {
    rest: A,
    lists: Vec<Removed>,
}

impl<A: Tangent> Packed<A> {
    pub fn new(mut rest: A) -> Self {
        let mut lists = Vec::new();
        rest.visit_lists(&mut Lists { met: 0, way: Way::Out(&mut lists) });
        Packed { rest, lists }
    }

    pub fn unpacked(&self) -> Cow<'_, A> {
        let mut whole = Cow::Borrowed(&self.rest);
        if !self.lists.is_empty() {
            whole.to_mut().visit_lists(&mut Lists { met: 0, way: Way::Back(&self.lists) });
        }
        whole
    }
}

/// Meets the lists of an adjoint, in the same order when it is packed and when it is unpacked.
pub struct Lists<'a> {
    met: usize,
    way: Way<'a>,
}

enum Way<'a> {
    Out(&'a mut Vec<Removed>),
    Back(&'a [Removed]),
}

impl Lists<'_> {
    /// `zeros` makes another list of this one's shape.
    pub(crate) fn meet<L: Tangent, A: Tangent>(
        &mut self,
        list: &mut L,
        items: fn(&mut L) -> &mut [A],
        zeros: impl Fn() -> L + 'static,
    ) {
        self.met += 1;
        match &mut self.way {
            Way::Back([(place, restore), later @ ..]) if *place == self.met => {
                restore(list);
                self.way = Way::Back(later);
            }
            Way::Out(removed) if let Some(kept) = few_nonzero(items(list)) => {
                mem::replace(list, L::lazy_zero()).discard_adjoint();
                let restore = move |place: &mut dyn Any| {
                    let mut list = zeros();
                    for (at, item) in &kept {
                        items(&mut list)[*at] = item.unpacked().into_owned();
                    }
                    *place.downcast_mut().expect("the list was taken from here") = list;
                };
                removed.push((self.met, Box::new(restore)));
            }
            _ if mem::needs_drop::<A>() => {
                with_stack(|| items(list).iter_mut().for_each(|item| item.visit_lists(self)));
            }
            _ => {}
        }
    }
}

/// Takes out the items that are not zero, if that saves room.
fn few_nonzero<A: Tangent>(items: &mut [A]) -> Option<Vec<(usize, Packed<A>)>> {
    let (zero, most) = (A::lazy_zero(), (items.len() / OVERHEAD).checked_sub(1)?);
    if items.iter().filter(|item| **item != zero).nth(most).is_some() {
        return None;
    }
    let nonzero = items.iter_mut().enumerate().filter(|(_, item)| **item != zero);
    Some(nonzero.map(|(at, item)| (at, Packed::new(mem::replace(item, A::lazy_zero())))).collect())
}
