//! One turn of a loop or a whole function, as operations on numbers alone. Nothing here knows of lanes.

use super::shape::{Integer, Shape};
use crate::library::Name;
use crate::types::Float;
use proc_macro2::TokenStream;
use std::collections::HashMap;
use syn::Member;

macro_rules! ids {
    ($($Id:ident)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $Id(pub usize);
    )*};
}
ids!(Id Variable Buffer RegionId);

/// What runs once: the function, or what counts the turns.
pub const PRELUDE: RegionId = RegionId(0);
pub const TURN: RegionId = RegionId(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Float,
    /// That of a float, in any number of directions.
    Tangent,
    Int,
    Bool,
    /// A shared reference into an input.
    Place,
    Unit,
}

impl Kind {
    pub fn is_real(self) -> bool {
        matches!(self, Kind::Float | Kind::Tangent)
    }
}

/// A term of a tangent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Share {
    pub tangent: Id,
    pub slope: Option<Id>,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Min,
    Max,
    And,
    Or,
    Less,
    AtMost,
    Equal,
}

/// How a number is read from a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// It has the kernel's own precision, or is no float.
    Exact,
    /// It has the other precision.
    Cast,
    /// Its type is out of sight, and is taken to be the value's.
    Guess,
    /// Its type is out of sight, and is cast to a float.
    AnyNumber,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Op {
    /// As it was written.
    Float(String),
    Int(i64),
    Bool(bool),
    LargestSize,
    /// The number of the region's turn.
    Counter(RegionId),
    /// How many it has taken, for a loop that may end early.
    Turns(RegionId),
    Input(usize),
    Element(Id, Id),
    Field(Id, Member),
    Pointee(Id),
    /// The slice of a vector.
    Elements(Id),
    Length(Id),
    Read(Id, Reading),
    /// The same float or place, with no derivative.
    Detached(Id),
    /// The same float, whose type has been written.
    Typed(Id),
    /// The same float, which `as` has given the kernel's precision.
    Cast(Id),
    /// The same integer, which has to be equal in all turns.
    Agreed(Id),
    /// Also of a `bool`.
    Negate(Id),
    Binary(Binary, Id, Id),
    ToFloat(Id),
    /// Of a `bool`, or of a float as `as` would make it this type.
    ToInt(Id, Name),
    Method(Name, Vec<Id>),
    Get(Variable),
    Load(Buffer, Id),
    /// The same float, which is the next of the varied arguments.
    Lifted(Id),
    /// The tangent that is given for that.
    Direction(Id),
    /// Of a method by its operand of this number. The result follows the operands.
    Slope(Name, usize, Vec<Id>),
    /// The partial of that slope by the operand of this number.
    Curve(Id, usize),
    Combination(Vec<Share>),
    /// The floats that one of [`Program::calls`] gives for these numbers.
    Call(usize, Vec<Id>),
    /// The second float, with the derivative of the first.
    Revalued(Id, Id),
    /// The kernel gives up unless this holds, as where the function would panic.
    Check(Id),
}

/// The operands of `$op`, as references of the kind that it is.
macro_rules! operands {
    ($op:expr, $iter:ident) => {{
        use Op::*;
        match $op {
            Float(_) | Int(_) | Bool(_) | LargestSize | Counter(_) | Turns(_) | Input(_)
            | Get(_) => Vec::new(),
            Field(a, _)
            | Pointee(a)
            | Elements(a)
            | Length(a)
            | Read(a, _)
            | Detached(a)
            | Typed(a)
            | Cast(a)
            | Agreed(a)
            | Negate(a)
            | ToFloat(a)
            | ToInt(a, _)
            | Load(_, a)
            | Lifted(a)
            | Direction(a)
            | Curve(a, _)
            | Check(a) => vec![a],
            Element(a, b) | Binary(_, a, b) | Revalued(a, b) => vec![a, b],
            Method(_, arguments) | Slope(_, _, arguments) | Call(_, arguments) => {
                arguments.$iter().collect()
            }
            Combination(shares) => shares
                .$iter()
                .flat_map(|Share { tangent, slope, .. }| slope.$iter().chain([tangent]))
                .collect(),
        }
    }};
}

impl Op {
    pub fn operands(&self) -> Vec<Id> {
        operands!(self, iter).into_iter().copied().collect()
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Id> {
        operands!(self, iter_mut)
    }
}

pub struct Definition {
    pub op: Op,
    pub kind: Kind,
    pub region: RegionId,
}

#[derive(Clone, Copy)]
pub enum Statement {
    Define(Id),
    Set(Variable, Id),
    Reserve(Buffer, Id),
    Store {
        buffer: Buffer,
        at: Id,
        value: Id,
        adds: bool,
    },
    /// Adds to the sum of this number.
    Term(usize, Id),
    Run(RegionId),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Once,
    Repeats(Id),
    OnlyIf(Id),
}

pub struct Region {
    pub parent: Option<RegionId>,
    pub control: Control,
    /// The flag that ends its loop early, and its [`Op::Turns`].
    pub until: Option<(Variable, Id)>,
    pub statements: Vec<Statement>,
}

impl Region {
    pub fn definitions(&self) -> impl Iterator<Item = Id> + Clone {
        self.statements
            .iter()
            .filter_map(|it| if let Statement::Define(id) = it { Some(*id) } else { None })
    }
}

/// What becomes of the terms.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Sum,
    /// By `Min` or `Max`.
    Extremum(Binary),
    /// Each turn has one, which is an item of a map.
    Map(Destination),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Collected,
    /// Onto this input.
    Pushed(usize),
    /// In this input, at this index.
    Stored(usize, Id),
}

/// A place outside that the program reads.
#[derive(Clone)]
pub struct Input {
    pub place: TokenStream,
    pub shape: Shape,
    pub is_varied: bool,
    /// It is a constant, which the kernel names itself so that the optimiser knows its value.
    pub is_item: bool,
}

/// A method that is taken for a library's, though a trait of the user's could be found first.
pub struct Lookup {
    pub receiver: Shape,
    pub method: Name,
    pub arguments: Vec<Kind>,
}

pub struct Program {
    pub float: Float,
    /// Otherwise it is a whole function, whose terms are the floats of its value.
    pub is_turn: bool,
    pub definitions: Vec<Definition>,
    pub regions: Vec<Region>,
    /// The kind of each, and where it is declared.
    pub variables: Vec<(Kind, RegionId)>,
    /// Whether each was declared outside the loop.
    pub buffers: Vec<bool>,
    pub inputs: Vec<Input>,
    /// The value of each sum before the loop.
    pub sums: Vec<Id>,
    /// `None` until the turn has a term.
    pub goal: Option<Goal>,
    pub lookups: Vec<Lookup>,
    /// The structs that the turn makes, whose drop must do nothing.
    pub structs: Vec<Shape>,
    /// The macros that it takes for the library's.
    pub macros: Vec<syn::Path>,
    /// Those of nested entry points, which name their operands.
    pub calls: Vec<TokenStream>,
    pub current: RegionId,
    /// How many statements write to memory.
    pub writes: usize,
    known: HashMap<(Op, Kind), Id>,
    /// What has been read from or written to memory, and is still there.
    latest: HashMap<Op, Id>,
}

impl std::ops::Index<Id> for Program {
    type Output = Definition;
    fn index(&self, id: Id) -> &Definition {
        &self.definitions[id.0]
    }
}

impl Program {
    pub fn new(float: Float, is_turn: bool) -> Self {
        let prelude =
            Region { parent: None, control: Control::Once, until: None, statements: Vec::new() };
        Program {
            float,
            is_turn,
            definitions: Vec::new(),
            regions: vec![prelude],
            variables: Vec::new(),
            buffers: Vec::new(),
            inputs: Vec::new(),
            sums: Vec::new(),
            goal: None,
            lookups: Vec::new(),
            structs: Vec::new(),
            macros: Vec::new(),
            calls: Vec::new(),
            current: PRELUDE,
            writes: 0,
            known: HashMap::new(),
            latest: HashMap::new(),
        }
    }

    /// From `region` outwards.
    pub fn around(&self, region: RegionId) -> impl Iterator<Item = RegionId> {
        std::iter::successors(Some(region), |it| self.regions[it.0].parent)
    }

    pub fn statements(&self) -> impl Iterator<Item = (RegionId, Statement)> {
        let regions = self.regions.iter().enumerate();
        regions.flat_map(|(at, it)| it.statements.iter().map(move |&it| (RegionId(at), it)))
    }

    /// The statements within `region`, in the order of the source.
    pub fn in_order(&self, region: RegionId) -> Vec<(RegionId, Statement)> {
        let mut all = Vec::new();
        for &statement in &self.regions[region.0].statements {
            all.push((region, statement));
            if let Statement::Run(inner) = statement {
                all.extend(self.in_order(inner));
            }
        }
        all
    }

    /// `region`, and the branches within it that are outside its loops.
    pub fn arms_of(&self, region: RegionId) -> Vec<RegionId> {
        let inner = self.regions[region.0].statements.iter().flat_map(|it| match *it {
            Statement::Run(inner) if let Control::OnlyIf(_) = self.regions[inner.0].control => {
                self.arms_of(inner)
            }
            _ => Vec::new(),
        });
        [region].into_iter().chain(inner).collect()
    }

    /// A fifth power of a larger float leaves the range.
    pub fn moderate(&self) -> &'static str {
        if self.float == Float::F64 { "1e61" } else { "3e7" }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.goal, Some(Goal::Map(_)))
    }

    /// The input and the index, if `place` is an element of an input.
    pub fn element_of_input(&self, place: Id) -> Option<(usize, Id)> {
        let Op::Element(mut sequence, at) = self[place].op else { return None };
        if let Op::Elements(vector) = self[sequence].op {
            sequence = vector;
        }
        if let Op::Input(input) = self[sequence].op { Some((input, at)) } else { None }
    }

    pub fn constant(&self, id: Id) -> Option<i64> {
        if let Op::Int(value) = self[id].op { Some(value) } else { None }
    }

    pub fn open(&mut self, control: Control) {
        if let Control::Repeats(_) = control {
            self.latest.clear();
        }
        self.regions.push(Region {
            parent: Some(self.current),
            control,
            until: None,
            statements: Vec::new(),
        });
        self.current = RegionId(self.regions.len() - 1);
    }

    /// The region takes its place only now, after all that was moved out of it.
    pub fn close(&mut self) {
        let region = self.current;
        self.current = self.regions[region.0].parent.unwrap_or(PRELUDE);
        self.latest.clear();
        if matches!(self.regions[region.0].control, Control::Repeats(_))
            && !(self.is_turn && region == TURN)
        {
            self.hoist_loads(region);
        }
        self.run(Statement::Run(region));
    }

    /// Moves out each load that all turns of a loop would repeat, and record.
    fn hoist_loads(&mut self, region: RegionId) {
        let changed =
            Vec::from_iter(self.in_order(region).into_iter().filter_map(|it| match it.1 {
                Statement::Store { buffer, .. } | Statement::Reserve(buffer, _) => Some(buffer),
                _ => None,
            }));
        for statement in std::mem::take(&mut self.regions[region.0].statements) {
            let mut home = region;
            if let Statement::Define(id) = statement
                && let Op::Load(buffer, at) = self[id].op
                && self[at].region != region
                && !changed.contains(&buffer)
            {
                (home, self.definitions[id.0].region) = (self.current, self.current);
            }
            self.regions[home.0].statements.push(statement);
        }
    }

    /// Goes on in another region that is open, and returns the one that it has left.
    pub fn leave_for(&mut self, region: RegionId) -> RegionId {
        self.latest.clear();
        std::mem::replace(&mut self.current, region)
    }

    pub fn run(&mut self, statement: Statement) {
        self.writes +=
            usize::from(matches!(statement, Statement::Set(..) | Statement::Store { .. }));
        match statement {
            Statement::Set(variable, value) => drop(self.latest.insert(Op::Get(variable), value)),
            Statement::Store { buffer, at, value, adds } => {
                self.latest.retain(|op, _| !matches!(op, Op::Load(it, _) if *it == buffer));
                self.latest.extend((!adds).then_some((Op::Load(buffer, at), value)));
            }
            _ => {}
        }
        self.regions[self.current.0].statements.push(statement);
    }

    pub fn variable(&mut self, kind: Kind, region: RegionId) -> Variable {
        self.variables.push((kind, region));
        Variable(self.variables.len() - 1)
    }

    /// A value that is already there serves again, and one that a loop does not change leaves it.
    pub fn define(&mut self, op: Op, kind: Kind) -> Id {
        if matches!(op, Op::Get(_) | Op::Load(..)) {
            let id = self.latest.get(&op).copied();
            let id = id.unwrap_or_else(|| self.place(op.clone(), kind, self.current));
            self.latest.insert(op, id);
            return id;
        }
        let (region, key) = (self.outermost(&op, kind), (op, kind));
        let is_in_reach = |id: &&Id| {
            let home = self[**id].region;
            let is_left_behind = self.is_turn && kind == Kind::Float && home == PRELUDE;
            self.around(region).any(|it| it == home) && !is_left_behind
        };
        let id = self.known.get(&key).filter(is_in_reach).copied();
        let id = id.unwrap_or_else(|| self.place(key.0.clone(), kind, region));
        self.known.insert(key, id);
        id
    }

    pub fn place(&mut self, op: Op, kind: Kind, region: RegionId) -> Id {
        let id = Id(self.definitions.len());
        self.definitions.push(Definition { op, kind, region });
        self.regions[region.0].statements.push(Statement::Define(id));
        id
    }

    /// What could fail stays in its branch. A float stays in the turn, which alone is reversed.
    fn outermost(&self, op: &Op, kind: Kind) -> RegionId {
        let is_harmless = match op {
            Op::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..) => kind == Kind::Int,
            _ => op.operands().is_empty(),
        };
        let homes = Vec::from_iter(op.operands().into_iter().map(|it| self[it].region));
        let stays = |region: &RegionId| {
            homes.contains(region)
                || *op == Op::Counter(*region)
                || self.is_turn && *region == TURN && kind == Kind::Float
                || matches!(self.regions[region.0].control, Control::OnlyIf(_)) && !is_harmless
        };
        self.around(self.current).find(stays).unwrap_or(PRELUDE)
    }

    pub fn int(&mut self, value: i64) -> Id {
        self.define(Op::Int(value), Kind::Int)
    }

    pub fn literal(&mut self, text: &str) -> Id {
        self.define(Op::Float(text.into()), Kind::Float)
    }

    pub fn negate(&mut self, a: Id) -> Id {
        match self[a].op {
            Op::Int(value) => self.int(-value),
            Op::Bool(value) => self.define(Op::Bool(!value), Kind::Bool),
            _ => self.define(Op::Negate(a), self[a].kind),
        }
    }

    /// Integers are folded, so that indices into short arrays become constants.
    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        use Binary::*;
        let kind = if matches!(op, Less | AtMost | Equal) { Kind::Bool } else { self[a].kind };
        let folded = match (op, self.constant(a), self.constant(b)) {
            (Add, Some(a), Some(b)) => a.checked_add(b).map(Op::Int),
            (Sub, Some(a), Some(b)) => a.checked_sub(b).map(Op::Int),
            (Mul, Some(a), Some(b)) => a.checked_mul(b).map(Op::Int),
            (Div, Some(a), Some(b)) => a.checked_div(b).map(Op::Int),
            (Rem, Some(a), Some(b)) => a.checked_rem(b).map(Op::Int),
            (Min, Some(a), Some(b)) => Some(Op::Int(a.min(b))),
            (Max, Some(a), Some(b)) => Some(Op::Int(a.max(b))),
            (Less, Some(a), Some(b)) => Some(Op::Bool(a < b)),
            (AtMost, Some(a), Some(b)) => Some(Op::Bool(a <= b)),
            (Equal, Some(a), Some(b)) => Some(Op::Bool(a == b)),
            (Add, Some(0), _) | (Mul, Some(1), _) => return b,
            (Add | Sub, _, Some(0)) | (Mul | Div, _, Some(1)) => return a,
            (Min | Max, ..) if a == b => return a,
            (Sub, ..) if kind == Kind::Int => match self[a].op {
                Op::Binary(Add, first, second) if first == b => return second,
                _ => None,
            },
            _ => None,
        };
        self.define(folded.unwrap_or(Op::Binary(op, a, b)), kind)
    }

    pub fn check(&mut self, op: Binary, a: Id, b: Id) {
        let holds = self.binary(op, a, b);
        self.require(holds);
    }

    pub fn require(&mut self, holds: Id) {
        if self[holds].op != Op::Bool(true) {
            self.define(Op::Check(holds), Kind::Unit);
        }
    }

    pub fn agreed(&mut self, id: Id) -> Id {
        if matches!(self[id].op, Op::Agreed(_)) || self[id].region == PRELUDE {
            return id;
        }
        self.define(Op::Agreed(id), Kind::Int)
    }

    /// Checks that `id` is a value of the type, on each side where it `may_pass` the range.
    pub fn fit(&mut self, id: Id, ty: Integer, [may_fall, may_rise]: [bool; 2]) {
        let (least, most) = ty.range();
        if may_fall && least > i64::MIN {
            let least = self.int(least);
            self.check(Binary::AtMost, least, id);
        }
        if may_rise && most < i64::MAX {
            let most = self.int(most);
            self.check(Binary::AtMost, id, most);
        } else if may_rise && ty == Integer::SIZE {
            let most = self.define(Op::LargestSize, Kind::Int);
            self.check(Binary::AtMost, id, most);
        }
    }
}
