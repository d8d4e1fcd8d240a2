//! Shapes as messages print them. They hold floats in the order of `visit_floats`.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar,
    List(Vec<Shape>),
    /// The lengths of its axes, and its elements. Of numbers, the first stands for all.
    Array(Vec<usize>, Vec<Shape>),
    /// The rows and columns of one of nalgebra's, whose floats come column by column.
    Matrix(usize, usize),
    Tuple(Vec<Shape>),
    Variant(&'static str, Vec<Shape>),
    Map(Vec<(String, Shape)>),
    Record(&'static str, Vec<(&'static str, Shape)>),
}

impl Shape {
    /// What follows a value's name to reach its float number `at`, as in `.layers[1].w[[3, 4]]`.
    pub(crate) fn path(&self, at: usize) -> String {
        let (part, rest) = match self {
            Shape::Scalar => return String::new(),
            Shape::Matrix(_, 1) => return format!("[{at}]"),
            Shape::Matrix(rows, _) => return format!("[({}, {})]", at % rows, at / rows),
            Shape::Array(_, elements) if let [first] = &elements[..] => {
                (at / first.count(), first.path(at % first.count()))
            }
            _ => {
                let (mut parts, mut part, mut at) = (self.parts(), 0, at);
                loop {
                    let shape = parts.next().expect("the shape has this float");
                    match at.checked_sub(shape.count()) {
                        Some(later) => (part, at) = (part + 1, later),
                        None => break (part, shape.path(at)),
                    }
                }
            }
        };
        match self {
            Shape::Array(lengths, _) if lengths.len() != 1 => {
                let stride = |axis: usize| lengths[axis + 1..].iter().product::<usize>();
                let index = (0..lengths.len()).map(|axis| part / stride(axis) % lengths[axis]);
                format!("[{:?}]{rest}", Vec::from_iter(index))
            }
            Shape::List(_) | Shape::Array(..) => format!("[{part}]{rest}"),
            Shape::Map(entries) => format!("[{}]{rest}", entries[part].0),
            Shape::Record(_, fields) => format!(".{}{rest}", fields[part].0),
            Shape::Variant("Some" | "Ok", _) => rest,
            _ => format!(".{part}{rest}"),
        }
    }

    /// Whether it has `height` rows of `width` floats.
    pub(crate) fn is_matrix(&self, height: usize, width: usize) -> bool {
        match self {
            Shape::Array(lengths, _) => {
                *lengths == [height, width] && self.count() == height * width
            }
            Shape::List(rows) => rows.len() == height && rows.iter().all(|it| it.count() == width),
            _ => false,
        }
    }

    fn count(&self) -> usize {
        match self {
            Shape::Scalar => 1,
            Shape::Matrix(rows, columns) => rows * columns,
            Shape::Array(lengths, elements) if let [first] = &elements[..] => {
                lengths.iter().product::<usize>() * first.count()
            }
            _ => self.parts().map(Shape::count).sum(),
        }
    }

    fn parts(&self) -> Box<dyn Iterator<Item = &Shape> + '_> {
        match self {
            Shape::Scalar | Shape::Matrix(..) => Box::new([].into_iter()),
            Shape::List(parts)
            | Shape::Array(_, parts)
            | Shape::Tuple(parts)
            | Shape::Variant(_, parts) => Box::new(parts.iter()),
            Shape::Map(entries) => Box::new(entries.iter().map(|(_, shape)| shape)),
            Shape::Record(_, fields) => Box::new(fields.iter().map(|(_, shape)| shape)),
        }
    }

    fn is_number(&self) -> bool {
        matches!(self, Shape::Scalar | Shape::Record("Complex", _))
    }
}

/// Writes as a type would be: `[[float; 3]; 2]`. Only a ragged list names each of its items.
impl Display for Shape {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let list =
            |parts: &[Shape]| parts.iter().map(Shape::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Shape::Scalar => write!(out, "float"),
            Shape::Matrix(rows, columns) => write!(out, "{rows}x{columns}"),
            Shape::List(items) => match items.first() {
                Some(first) if items.iter().all(|item| item == first) => {
                    write!(out, "[{first}; {}]", items.len())
                }
                _ => write!(out, "[{}]", list(items)),
            },
            Shape::Array(lengths, elements) if elements.iter().all(Shape::is_number) => {
                write!(out, "{lengths:?}")
            }
            Shape::Array(lengths, elements) => write!(out, "{lengths:?} of [{}]", list(elements)),
            Shape::Tuple(fields) => write!(out, "({})", list(fields)),
            Shape::Variant(name, fields) if fields.is_empty() => write!(out, "{name}"),
            Shape::Variant(name, fields) => write!(out, "{name}({})", list(fields)),
            Shape::Map(entries) => {
                let entries = entries.iter().map(|(key, shape)| format!("{key}: {shape}"));
                write!(out, "{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
            Shape::Record(name, fields) => {
                let fields = fields.iter().map(|(field, shape)| format!("{field}: {shape}"));
                write!(out, "{name} {{ {} }}", fields.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
