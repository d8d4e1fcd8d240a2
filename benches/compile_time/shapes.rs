//! Functions that grow in one way each.

pub struct Shape {
    pub name: &'static str,
    pub smallest: usize,
    /// What comes before and after the next piece. `#` stands for the number of the piece.
    piece: [&'static str; 2],
    innermost: &'static str,
}

const fn long(name: &'static str, smallest: usize, statement: &'static str) -> Shape {
    Shape { name, smallest, piece: [statement, ""], innermost: "" }
}

const fn deep(name: &'static str, before: &'static str, after: &'static str) -> Shape {
    Shape { name, smallest: 3, piece: [before, after], innermost: "y *= x;" }
}

pub const SHAPES: &[Shape] = &[
    long("statements", 50, "let t# = y.sin(); y = t# * x + v[#];"),
    long("branches", 25, "if y > #.0 { y *= x; } else { y += v[#]; }"),
    long("exits", 25, "if y > #.0 { return y * x; } y += v[#];"),
    long("loops", 10, "for i in #..v.len() { y += v[i] * x; }"),
    long("chains", 10, "y += v.iter().map(|a| a * y).sum::<f64>();"),
    long("closures", 10, "let f# = |a: f64| a * x; y = f#(y);"),
    Shape { name: "terms", smallest: 16, piece: ["", " + v[#] * x"], innermost: "y = y" },
    deep("nested blocks", "{ let t# = y * x; ", " y += t#; }"),
    deep("nested ifs", "if y > #.0 { y *= x; ", " }"),
    deep("nested loops", "for i# in 0..v.len() { y += v[i#] * x; ", " }"),
    deep("nested closures", "y += v.iter().map(|a#| { let mut y = a# * x; ", " y }).sum::<f64>();"),
];

impl Shape {
    pub fn source(&self, size: usize) -> String {
        let piece = |side: usize, at: usize| self.piece[side].replace('#', &at.to_string());
        let before: String = (0..size).map(|at| piece(0, at)).collect();
        let after: String = (0..size).rev().map(|at| piece(1, at)).collect();
        format!(
            "#![allow(redundant_semicolons, unused_variables)]
            #[pullback::differentiable]
            pub fn f(x: f64, v: &[f64]) -> f64 {{ let mut y = x; {before}{}{after}; y }}",
            self.innermost
        )
    }
}
