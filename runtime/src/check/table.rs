//! A report as a person reads it.

use super::comparison::{Entry, Kind};
use super::differences::Finding;
use super::report::Report;
use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

const MOST_ROWS: usize = 8;

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let verdict = if self.passed() { "passed" } else { "FAILED" };
        write!(out, "{verdict}, {} entries", self.entries.len())?;
        self.faults.iter().try_for_each(|fault| write!(out, "; {fault}"))?;
        if self.has_wrong_shape {
            return Ok(());
        }
        if let Some(worst) = self.entries.iter().max_by(|a, b| a.badness().total_cmp(&b.badness()))
        {
            self.write_worst(worst, out)?;
        }
        let is_lost = |it: &&Entry| it.claimed != 0.0 && it.claimed.abs() <= it.estimate.tolerance;
        match self.entries.iter().filter(|it| it.passed()).filter(is_lost).count() {
            0 => {}
            count => write!(out, "; {count} too small to tell from zero")?,
        }
        [Kind::Reverse, Kind::Forward, Kind::Second]
            .into_iter()
            .try_for_each(|kind| self.write_table(kind, out))
    }
}

impl Kind {
    fn headings(self) -> [&'static str; 2] {
        match self {
            Kind::Reverse => ["gradient", "differences"],
            Kind::Forward => ["forward", "reverse"],
            Kind::Second => ["second order", "differences"],
        }
    }
}

impl Report {
    fn write_worst(&self, worst: &Entry, out: &mut Formatter) -> fmt::Result {
        let part = self.point.part_of(worst.inputs.start);
        match worst.inputs.len() {
            1 => {
                let position = worst.inputs.start - self.point.parts[part].1.start;
                write!(out, "; the worst is entry {position} of `{}`", self.names[part])?;
            }
            _ => write!(out, "; the worst is a direction in `{}`", self.names[part])?,
        }
        let [claim, reference] = worst.kind.headings();
        write!(out, ": {claim} {:.8e}, {reference} {:.8e}", worst.claimed, worst.estimate.slope)
    }

    fn write_table(&self, kind: Kind, out: &mut Formatter) -> fmt::Result {
        let mut failed =
            Vec::from_iter(self.entries.iter().filter(|it| it.kind == kind && !it.passed()));
        if failed.is_empty() {
            return Ok(());
        }
        failed.sort_by(|a, b| b.badness().total_cmp(&a.badness()));
        let [claim, reference] = kind.headings();
        let mut rows = vec![["of", "by", claim, reference, "tolerance", ""].map(String::from)];
        rows.extend(failed.iter().take(MOST_ROWS).map(|entry| self.row(entry)));
        let [of, by, claim, reference, tolerance] =
            [0, 1, 2, 3, 4].map(|at| rows.iter().map(|row| row[at].len()).max().unwrap_or(0));
        writeln!(out)?;
        for [a, b, c, d, e, note] in rows {
            let line =
                format!("{a:of$}  {b:by$}  {c:>claim$}  {d:>reference$}  {e:>tolerance$}  {note}");
            write!(out, "\n  {}", line.trim_end())?;
        }
        match failed.len().saturating_sub(MOST_ROWS) {
            0 => Ok(()),
            more => write!(out, "\n  and {more} more"),
        }
    }

    fn row(&self, entry: &Entry) -> [String; 6] {
        let of = match (entry.output, entry.kind) {
            (None, _) => "a random sum".into(),
            (Some(at), Kind::Second) => format!("gradient by {}", self.input(at)),
            (Some(at), _) => format!("value{}", self.value.parts[0].0.path(at)),
        };
        let by = match (entry.inputs.len(), self.input(entry.inputs.start)) {
            (1, input) => input,
            (_, first) => format!("{first} to {}", self.input(entry.inputs.end - 1)),
        };
        let [claimed, slope] = [entry.claimed, entry.estimate.slope].map(|it| format!("{it:.7e}"));
        [of, by, claimed, slope, format!("{:.1e}", entry.estimate.tolerance), note(entry)]
    }

    fn input(&self, at: usize) -> String {
        let part = self.point.part_of(at);
        let (shape, range) = &self.point.parts[part];
        format!("{}{}", self.names[part], shape.path(at - range.start))
    }
}

fn note(entry: &Entry) -> String {
    let (claimed, slope) = (entry.claimed, entry.estimate.slope);
    let note = match entry.estimate.finding {
        _ if entry.kind == Kind::Forward => "the modes disagree",
        _ if !slope.is_finite() => "the function is not finite, or changes shape, beside the point",
        _ if !claimed.is_finite() => "the derivative is not finite",
        Finding::Kink(slope_change) => {
            let [left, right] = [slope - slope_change / 2.0, slope + slope_change / 2.0];
            return format!("a kink, with slopes {left:.3e} and {right:.3e}: move the point");
        }
        Finding::Jump => "a jump: move the point",
        Finding::Noise => "rounding noise: lengthen the step, or widen the tolerance",
        Finding::LongStep => "the step is too long",
        Finding::Smooth if claimed == 0.0 => "smooth here: a term is missing",
        Finding::Smooth if entry.estimate.admits(-claimed) => "smooth here: the sign is wrong",
        Finding::Smooth if entry.estimate.admits(0.0) => "smooth here: it should be zero",
        Finding::Smooth => {
            return format!("smooth here: off by a factor of {:.6}", claimed / slope);
        }
    };
    note.into()
}
