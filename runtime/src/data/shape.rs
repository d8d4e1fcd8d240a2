//! Shapes as messages print them.

use core::fmt::{self, Display, Formatter};

#[derive(PartialEq)]
pub enum Shape {
    Scalar,
    List(Vec<Shape>),
    /// The lengths of its axes, and its elements unless they are numbers.
    Array(Vec<usize>, Vec<Shape>),
    Tuple(Vec<Shape>),
    Variant(&'static str, Vec<Shape>),
    Map(Vec<(String, Shape)>),
    Record(&'static str, Vec<(&'static str, Shape)>),
}

/// Writes as a type would be: `[[float; 3]; 2]`. Only a ragged list names each of its items.
impl Display for Shape {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let list =
            |parts: &[Shape]| parts.iter().map(Shape::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Shape::Scalar => write!(out, "float"),
            Shape::List(items) => match items.first() {
                Some(first) if items.iter().all(|item| item == first) => {
                    write!(out, "[{first}; {}]", items.len())
                }
                _ => write!(out, "[{}]", list(items)),
            },
            Shape::Array(lengths, elements) if elements.is_empty() => write!(out, "{lengths:?}"),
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
