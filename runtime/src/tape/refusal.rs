//! Why a solution has no derivative. That is no error until something depends on it.

use core::fmt::{self, Display, Formatter};
use core::panic::Location;

#[derive(Clone, Copy)]
pub enum Fault {
    Counts { unknowns: usize, equations: usize },
    NotFinite,
    Unconverged { distance: f64, allowed: f64 },
    Singular,
    Stalled,
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Fault::Counts { unknowns, equations } => {
                write!(f, "it has {unknowns} floats, but its closure gives {equations}")
            }
            Fault::NotFinite => f.write_str("the solution or its residual is not finite"),
            Fault::Unconverged { distance, allowed } => write!(
                f,
                "the solver has not converged: the solution is off by about {distance:.1e}, and \
                 {allowed:.1e} is allowed"
            ),
            Fault::Singular => f.write_str(
                "the Jacobian by its unknown is singular at the solution, or jumps there",
            ),
            Fault::Stalled => f.write_str(
                "the Jacobian by its unknown is singular, or too ill-conditioned for GMRES and \
                 too large to form; precondition the equation, or give the solver a rule",
            ),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Refusal {
    /// What the message calls the solution.
    pub name: &'static str,
    pub location: &'static Location<'static>,
    pub fault: Fault,
}

impl Refusal {
    #[cold]
    #[track_caller]
    pub fn raise(self) -> ! {
        let Refusal { name, location, fault } = self;
        panic!("cannot differentiate this {name}: {fault}, at {location}")
    }
}
