//! Draws the counts and the fitted curves as SVG.

use crate::data::{FIRST_YEAR, HARE, LYNX, YEARS};
use crate::model::{STEPS_PER_YEAR, State};
use std::fmt::{self, Display, Formatter};

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 420.0;
// The edges of the plotting area, in pixels.
const LEFT: f64 = 64.0;
const RIGHT: f64 = WIDTH - 24.0;
const TOP: f64 = 48.0;
const BOTTOM: f64 = HEIGHT - 76.0;
const MAX_PELTS: usize = 100;

/// In the order of a `State`. Blue and orange stay apart for colour-blind readers.
const SERIES: [(&str, &str, [f64; YEARS]); 2] =
    [("hare", "#0072b2", HARE), ("lynx", "#d55e00", LYNX)];

/// Displays as an SVG document.
pub struct Plot<'a> {
    /// The solver's state at every step.
    pub path: &'a [State],
}

impl Display for Plot<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" "#)?;
        write!(out, r#"width="{WIDTH}" height="{HEIGHT}" "#)?;
        writeln!(out, r#"font-family="sans-serif" font-size="13">"#)?;
        writeln!(out, r#"<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>"#)?;
        captions(out)?;
        axes(out)?;
        for (species, (_, colour, counts)) in SERIES.into_iter().enumerate() {
            let steps = self.path.iter().enumerate();
            let curve = steps
                .map(|(step, state)| (x(step as f64 / STEPS_PER_YEAR as f64), y(state[species])));
            // Ten points a year look smooth, and keep the file small.
            line(out, curve.step_by(STEPS_PER_YEAR.div_ceil(10)), colour, 2.0)?;
            for (year, count) in counts.into_iter().enumerate() {
                marker(out, (x(year as f64), y(count)), colour)?;
            }
        }
        legend(out)?;
        writeln!(out, "</svg>")
    }
}

fn captions(out: &mut Formatter) -> fmt::Result {
    let title = "Lotka-Volterra equations fitted to lynx and hare pelts";
    text(out, (LEFT, 26.0), r#"font-size="16" font-weight="bold""#, title)?;
    let credit = "Data: Hudson's Bay Company pelt counts, as tabulated in the Stan case study";
    text(out, (LEFT, HEIGHT - 10.0), r#"font-size="11" fill="dimgray""#, credit)
}

fn axes(out: &mut Formatter) -> fmt::Result {
    let centred = r#"text-anchor="middle""#;
    for pelts in (0..=MAX_PELTS).step_by(20) {
        let y = y(pelts as f64);
        line(out, [(LEFT, y), (RIGHT, y)], "#e6e6e6", 1.0)?;
        line(out, [(LEFT - 5.0, y), (LEFT, y)], "black", 1.0)?;
        text(out, (LEFT - 9.0, y + 4.5), r#"text-anchor="end""#, pelts)?;
    }
    for year in (0..YEARS).step_by(2) {
        let x = x(year as f64);
        line(out, [(x, BOTTOM), (x, BOTTOM + 5.0)], "black", 1.0)?;
        text(out, (x, BOTTOM + 20.0), centred, FIRST_YEAR + year)?;
    }
    line(out, [(LEFT, TOP), (LEFT, BOTTOM), (RIGHT, BOTTOM)], "black", 1.0)?;
    text(out, ((LEFT + RIGHT) / 2.0, BOTTOM + 42.0), centred, "year")?;
    let upright = format!(r#"{centred} transform="rotate(-90)""#);
    text(out, (-(TOP + BOTTOM) / 2.0, 22.0), &upright, "thousands of pelts")
}

fn legend(out: &mut Formatter) -> fmt::Result {
    for (row, (name, colour, _)) in SERIES.into_iter().enumerate() {
        let (x, y) = (RIGHT - 190.0, TOP + 18.0 + 22.0 * row as f64);
        marker(out, (x, y), colour)?;
        text(out, (x + 10.0, y + 4.5), "", format!("{name} data"))?;
        line(out, [(x + 96.0, y), (x + 120.0, y)], colour, 2.0)?;
        text(out, (x + 127.0, y + 4.5), "", format!("{name} fit"))?;
    }
    Ok(())
}

/// Half a year of margin keeps the first and last markers off the edges.
fn x(years: f64) -> f64 {
    LEFT + (RIGHT - LEFT) * (years + 0.5) / YEARS as f64
}

fn y(pelts: f64) -> f64 {
    BOTTOM - (BOTTOM - TOP) * pelts / MAX_PELTS as f64
}

fn line(
    out: &mut Formatter,
    points: impl IntoIterator<Item = (f64, f64)>,
    colour: &str,
    width: f64,
) -> fmt::Result {
    let points: Vec<_> = points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    write!(out, r#"<polyline fill="none" stroke="{colour}" stroke-width="{width}" "#)?;
    writeln!(out, r#"points="{}"/>"#, points.join(" "))
}

fn marker(out: &mut Formatter, (x, y): (f64, f64), colour: &str) -> fmt::Result {
    writeln!(out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="4" fill="{colour}" stroke="white"/>"#)
}

fn text(out: &mut Formatter, (x, y): (f64, f64), style: &str, words: impl Display) -> fmt::Result {
    writeln!(out, r#"<text x="{x:.1}" y="{y:.1}" {style}>{words}</text>"#)
}
