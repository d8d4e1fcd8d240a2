//! Unannotated functions that put a number in shared state, and others that read it back.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Mutex;

pub trait Store<T> {
    fn deposit(&self, value: T);
    fn balance(&self) -> T;
}

impl<T: Copy> Store<T> for Cell<T> {
    fn deposit(&self, value: T) {
        self.set(value);
    }

    fn balance(&self) -> T {
        self.get()
    }
}

impl<T: Copy> Store<T> for Mutex<T> {
    fn deposit(&self, value: T) {
        *self.lock().unwrap() = value;
    }

    fn balance(&self) -> T {
        *self.lock().unwrap()
    }
}

/// Only its fields show that it is shared.
pub struct Ledger<S>(pub Rc<S>);

impl<T, S: Store<T>> Store<T> for Ledger<S> {
    fn deposit(&self, value: T) {
        self.0.deposit(value);
    }

    fn balance(&self) -> T {
        self.0.balance()
    }
}

pub fn deposit<T>(store: &(impl Store<T> + ?Sized), value: T) -> bool {
    store.deposit(value);
    true
}

pub fn balance<T>(store: &(impl Store<T> + ?Sized)) -> T {
    store.balance()
}

thread_local!(static LAST: RefCell<Box<dyn Any>> = RefCell::new(Box::new(())));

pub fn remember(value: impl Any) {
    LAST.set(Box::new(value));
}

pub fn recall<T: Any + Copy>() -> T {
    LAST.with_borrow(|last| *last.downcast_ref().expect("a remembered number"))
}
