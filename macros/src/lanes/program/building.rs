//! Adds to a program, folding integers and moving out of a loop what that does not change.

use super::*;
use crate::lanes::shape::Integer;

impl Program {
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
