//! A kernel for a whole function, which serves its Jacobian and its second order.

mod outline;
mod print;
mod ranges;
mod records;

use super::Kernels;
use super::activity::{activity, expect_typed_floats};
use super::evaluate::{self, Obstacle, Surroundings};
use super::linearise::linearise;
use super::program::{Control, Kind, Op, Program, RegionId, Statement};
use super::shape::Shape;
use crate::activity::Facts;
use crate::syntax::options::Modes;
use crate::syntax::owner::OwnerKind;
use crate::syntax::roles::Role;
use crate::syntax::{Function, Passing};
use crate::types::Sequence;
use crate::{hir, ir};

/// A nested entry point keeps a copy of arguments with up to so many floats.
const FEW_FLOATS: usize = 64;

pub fn find_whole(function: &Function, body: &hir::Body, facts: &Facts, kernels: &mut Kernels) {
    let has_own_entries =
        function.owner.as_ref().is_none_or(|it| matches!(it.kind, OwnerKind::Inherent));
    let is_plain = !(function.is_definition || function.replaces_body || function.is_checkpoint);
    let writes = function.parameters.iter().any(|it| it.passing == Passing::Mutable);
    let has_data = matches!(function.result, Role::Data)
        && function.parameters.iter().any(|it| it.differentiable);
    if !(function.modes > Modes::Reverse && has_own_entries && is_plain && has_data) || writes {
        return;
    }
    match written(function, body, facts) {
        Ok(kernel) => kernels.whole = Some(kernel),
        Err(obstacle) => {
            kernels.items.extend(function.explains.then(|| obstacle.warning("directions")))
        }
    }
}

fn written(function: &Function, body: &hir::Body, facts: &Facts) -> Result<ir::Kernel, Obstacle> {
    let obstacle = |reason: &str| Obstacle { span: function.ident.span(), reason: reason.into() };
    if function.traces_nan || !function.target_features.is_empty() {
        return Err(obstacle("it has `trace_nan` or target features"));
    }
    let around = Surroundings::new(function, facts, None);
    let shape = |ty| Shape::of(ty, &around.scope);
    let mut varied = function.parameters.iter().filter(|it| it.differentiable);
    let float = varied.find_map(|it| shape(&it.ty).precision());
    let float = float.ok_or_else(|| obstacle("the attribute sees no floats in its parameters"))?;
    let mut program = evaluate::function(&around, function, body, float)?;
    around.expect_named(function, &program).and(expect_typed_floats(&program)).map_err(obstacle)?;

    let is_curved = function.modes == Modes::Second;
    let has_sums_in_lanes = !outline::sites(&program, false).is_empty();
    let sites = if is_curved { outline::sites(&program, true) } else { Vec::new() };
    let is_lifted =
        |it| matches!(it, Statement::Define(id) if matches!(program[id].op, Op::Lifted(_)));
    let sizes =
        [count(&program, |it| matches!(it, Statement::Term(..))), count(&program, is_lifted)];
    let tangents = linearise(&mut program, is_curved);
    let mut active = activity(&program);
    if !is_curved {
        let is_tangent = |at: usize| program.definitions[at].kind == Kind::Tangent;
        active.values.iter_mut().enumerate().for_each(|(at, it)| *it &= is_tangent(at));
        tangents.variables.keys().for_each(|it| active.variables[it.0] = false);
        tangents.buffers.keys().for_each(|it| active.buffers[it.0] = false);
    }
    let records = records::Records::new(&program, &active);
    let (ranges, windows) = (ranges::Ranges::new(&program), Default::default());
    let arrays = print::Arrays::new(&program, &ranges);
    let printer = print::Printer {
        program: &program,
        tangents,
        active,
        records,
        sites,
        ranges,
        arrays,
        windows,
    };

    let types = function.parameters.iter().map(|it| it.data_type());
    let is_fixed = |it: &Shape| it.is_copy() && it.is_made_of(float);
    let value = match shape(&function.output) {
        it if is_fixed(&it) && sizes[0].is_some() => Some(ir::Floats::Fixed),
        Shape::Sequence(Sequence::Vec, item, _) if is_fixed(&item) => Some(ir::Floats::Listed),
        _ => None,
    };
    let is_small = value == Some(ir::Floats::Fixed)
        && sizes[1].is_some()
        && types.map(shape).all(|it| it.is_copy());
    Ok(ir::Kernel { body: printer.body(function, sizes), value, is_small, has_sums_in_lanes })
}

/// How often a region runs at most, if that is a constant.
fn runs(program: &Program, region: RegionId) -> Option<usize> {
    program.around(region).try_fold(1_usize, |runs, it| match program.regions[it.0].control {
        Control::Repeats(count) => runs.checked_mul(program.constant(count)?.try_into().ok()?),
        _ => Some(runs),
    })
}

/// How often such statements run, if that is a small constant. None of them is in a branch.
fn count(program: &Program, is_it: impl Fn(Statement) -> bool) -> Option<usize> {
    let mut found = program.statements().filter(|it| is_it(it.1));
    let count = found.try_fold(0_usize, |sum, it| sum.checked_add(runs(program, it.0)?));
    count.filter(|&it| it <= FEW_FLOATS)
}
