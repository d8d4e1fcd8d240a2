//! What the analysis knows of a value: its node, and whether it is evidently a borrow.

use super::graph::Node;
use super::variables::VariableId;
use crate::syntax::Passing;

#[derive(Clone)]
pub struct Flow {
    pub node: Node,
    pub form: Form,
    /// The variables that this is a place in, or borrows from.
    pub lenders: Vec<VariableId>,
}

#[derive(Clone, Default)]
pub enum Form {
    /// Anything that is not evidently one of the others. It may still be a shared reference.
    #[default]
    Value,
    /// Control does not get past it.
    Never,
    Reference {
        mutable: bool,
    },
    Tuple(Vec<Flow>),
    /// An `Option` of this.
    Maybe(Box<Flow>),
    /// An iterator of this.
    Items(Box<Flow>),
    Closure {
        writes: bool,
    },
    /// It holds a `&mut` somewhere inside.
    Borrowing,
}

impl Form {
    pub fn of(passing: Passing) -> Self {
        match passing {
            Passing::Value => Form::Value,
            _ => Form::Reference { mutable: passing == Passing::Mutable },
        }
    }

    /// Whether what is done with such a value can change where it came from.
    pub fn is_mutable(&self) -> bool {
        match self {
            Form::Value | Form::Never => false,
            Form::Reference { mutable } => *mutable,
            Form::Tuple(parts) => parts.iter().any(|part| part.form.is_mutable()),
            Form::Maybe(inner) | Form::Items(inner) => inner.form.is_mutable(),
            Form::Closure { writes } => *writes,
            Form::Borrowing => true,
        }
    }

    /// What is left of the form once it is unknown which part a value is.
    pub fn blurred(&self) -> Form {
        if self.is_mutable() { Form::Borrowing } else { Form::Value }
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Form::Reference { .. })
    }

    /// Made of references alone, so that it needs no adjoint of its own.
    pub fn is_view(&self) -> bool {
        match self {
            Form::Reference { .. } => true,
            Form::Tuple(parts) => !parts.is_empty() && parts.iter().all(|part| part.form.is_view()),
            Form::Maybe(inner) => inner.form.is_view(),
            _ => false,
        }
    }

    /// The same form, with every part standing at `node` and borrowing from `lenders`.
    pub fn moved_to(&self, node: Node, lenders: &[VariableId]) -> Flow {
        let part = |part: &Flow| part.form.moved_to(node, lenders);
        let form = match self {
            Form::Tuple(parts) => Form::Tuple(parts.iter().map(part).collect()),
            Form::Maybe(inner) => Form::Maybe(Box::new(part(inner))),
            Form::Items(inner) => Form::Items(Box::new(part(inner))),
            form => form.clone(),
        };
        Flow { node, form, lenders: lenders.to_vec() }
    }

    /// The form of a value that is either of two, if they are references in the same places.
    pub fn joined(&self, other: &Form) -> Option<Form> {
        match (self, other) {
            (Form::Never, form) | (form, Form::Never) => {
                matches!(form, Form::Never).then_some(Form::Never).or_else(|| form.joined(form))
            }
            (Form::Reference { mutable: a }, Form::Reference { mutable: b }) => {
                Some(Form::Reference { mutable: *a && *b })
            }
            (Form::Tuple(a), Form::Tuple(b)) if a.len() == b.len() && !a.is_empty() => {
                let part = |(a, b): (&Flow, &Flow)| Some(a.with(a.form.joined(&b.form)?));
                a.iter().zip(b).map(part).collect::<Option<_>>().map(Form::Tuple)
            }
            _ => None,
        }
    }
}

impl Flow {
    pub fn value(node: Node) -> Self {
        Flow { node, form: Form::Value, lenders: Vec::new() }
    }

    pub fn with(&self, form: Form) -> Self {
        Flow { node: self.node, form, lenders: self.lenders.clone() }
    }

    /// A part of this: a reference under a reference, as default binding modes have it.
    pub fn inner(&self) -> Self {
        self.with(if self.form.is_reference() { self.form.clone() } else { self.form.blurred() })
    }

    /// What a `for` loop over this binds.
    pub fn item(&self) -> Self {
        match &self.form {
            Form::Items(item) => (**item).clone(),
            _ => self.inner(),
        }
    }

    /// What `unwrap` or `?` makes of this.
    pub fn payload(&self) -> Self {
        match &self.form {
            Form::Maybe(payload) => (**payload).clone(),
            Form::Reference { .. } => self.with(Form::Value),
            form => self.with(form.blurred()),
        }
    }
}

/// How an expression's context uses it.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// Could change it only if it hides a `&mut`, which no differentiable value does.
    Touch,
    /// Takes it whole, which for a `&mut` is a write.
    Pass,
    /// As `Pass`, for a call that is a statement.
    Discard,
    Write,
}

impl Access {
    /// How a value is used when a part of it is used so. A part that is passed may be a `&mut`.
    pub fn of_base(self) -> Access {
        if self == Access::Pass { Access::Touch } else { self }
    }
}
