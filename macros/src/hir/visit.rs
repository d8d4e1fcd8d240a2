//! Walks over the tree, in the order of the source. None enters an item.

use super::*;

/// The walks that read and those that write differ only in `mut`.
macro_rules! walks {
    ($Visit:ident $(<$a:lifetime>)?, [$($mut:tt)?], $expr:ident $block:ident $stmt:ident $pat:ident $mac:ident) => {
        pub trait $Visit $(<$a>)? {
            fn $expr(&mut self, expr: &$($a)? $($mut)? Expr) { $expr(self, expr) }
            fn $block(&mut self, block: &$($a)? $($mut)? Block) { $block(self, block) }
            fn $stmt(&mut self, statement: &$($a)? $($mut)? Stmt) { $stmt(self, statement) }
            fn $pat(&mut self, pattern: &$($a)? $($mut)? Pat) { $pat(self, pattern) }
            fn $mac(&mut self, call: &$($a)? $($mut)? Macro) { $mac(self, call) }
        }

        pub fn $expr<$($a,)? V: $Visit $(<$a>)? + ?Sized>(v: &mut V, expr: &$($a)? $($mut)? Expr) {
            match expr {
                Expr::Array(ExprArray { elems, .. }) | Expr::Tuple(ExprTuple { elems, .. }) => {
                    for item in elems { v.$expr(item) }
                }
                Expr::Assign(ExprAssign { left, right, .. })
                | Expr::Binary(ExprBinary { left, right, .. })
                | Expr::Index(ExprIndex { expr: left, index: right, .. }) => {
                    v.$expr(left);
                    v.$expr(right);
                }
                Expr::Block(ExprBlock { block, .. })
                | Expr::Loop(ExprLoop { body: block, .. })
                | Expr::Unsafe(ExprUnsafe { block, .. }) => v.$block(block),
                Expr::Break(ExprBreak { expr, .. }) | Expr::Return(ExprReturn { expr, .. }) => {
                    if let Some(value) = expr { v.$expr(value) }
                }
                Expr::Call(ExprCall { func: first, args, .. })
                | Expr::MethodCall(ExprMethodCall { receiver: first, args, .. }) => {
                    v.$expr(first);
                    for argument in args { v.$expr(argument) }
                }
                Expr::Cast(ExprCast { expr, .. })
                | Expr::Field(ExprField { base: expr, .. })
                | Expr::RawAddr(ExprRawAddr { expr, .. })
                | Expr::Reference(ExprReference { expr, .. })
                | Expr::Repeat(ExprRepeat { expr, .. })
                | Expr::Try(ExprTry { expr, .. })
                | Expr::Unary(ExprUnary { expr, .. }) => v.$expr(expr),
                Expr::Closure(ExprClosure { inputs, body, .. }) => {
                    for input in inputs { v.$pat(input) }
                    v.$expr(body);
                }
                Expr::ForLoop(ExprForLoop { pat, expr, body, .. }) => {
                    v.$pat(pat);
                    v.$expr(expr);
                    v.$block(body);
                }
                Expr::If(ExprIf { cond, then_branch, else_branch, .. }) => {
                    v.$expr(cond);
                    v.$block(then_branch);
                    if let Some(otherwise) = else_branch { v.$expr(otherwise) }
                }
                Expr::Let(ExprLet { pat, expr, .. }) => {
                    v.$pat(pat);
                    v.$expr(expr);
                }
                Expr::Macro(ExprMacro { mac, .. }) => v.$mac(mac),
                Expr::Match(ExprMatch { expr, arms, .. }) => {
                    v.$expr(expr);
                    for Arm { pat, guard, body, .. } in arms {
                        v.$pat(pat);
                        if let Some(guard) = guard { v.$expr(guard) }
                        v.$expr(body);
                    }
                }
                Expr::Range(ExprRange { start, end, .. }) => {
                    for bound in [start, end].into_iter().flatten() { v.$expr(bound) }
                }
                Expr::Struct(ExprStruct { fields, rest, .. }) => {
                    for FieldValue { expr, .. } in fields { v.$expr(expr) }
                    if let Some(rest) = rest { v.$expr(rest) }
                }
                Expr::While(ExprWhile { cond, body, .. }) => {
                    v.$expr(cond);
                    v.$block(body);
                }
                Expr::Continue(_) | Expr::Lit(_) | Expr::Path(_) | Expr::Constant(_) | Expr::Verbatim(_) => {}
            }
        }

        pub fn $block<$($a,)? V: $Visit $(<$a>)? + ?Sized>(v: &mut V, Block { stmts, .. }: &$($a)? $($mut)? Block) {
            for statement in stmts { v.$stmt(statement) }
        }

        pub fn $stmt<$($a,)? V: $Visit $(<$a>)? + ?Sized>(v: &mut V, statement: &$($a)? $($mut)? Stmt) {
            match statement {
                Stmt::Local(Local { pat, init, .. }) => {
                    v.$pat(pat);
                    if let Some(LocalInit { expr, diverge }) = init {
                        v.$expr(expr);
                        if let Some(otherwise) = diverge { v.$expr(otherwise) }
                    }
                }
                Stmt::Expr(expr, _) => v.$expr(expr),
                Stmt::Macro(StmtMacro { mac, .. }) => v.$mac(mac),
                Stmt::Item(_) => {}
            }
        }

        pub fn $pat<$($a,)? V: $Visit $(<$a>)? + ?Sized>(v: &mut V, pattern: &$($a)? $($mut)? Pat) {
            match pattern {
                Pat::Ident(PatIdent { subpat: Some(pat), .. })
                | Pat::Reference(PatReference { pat, .. })
                | Pat::Type(PatType { pat, .. }) => v.$pat(pat),
                Pat::Or(elems)
                | Pat::Slice(PatSlice { elems, .. })
                | Pat::Tuple(PatTuple { elems, .. })
                | Pat::TupleStruct(PatTupleStruct { elems, .. }) => {
                    for item in elems { v.$pat(item) }
                }
                Pat::Struct(PatStruct { fields, .. }) => {
                    for FieldPat { pat, .. } in fields { v.$pat(pat) }
                }
                Pat::Ident(_) | Pat::Rest(_) | Pat::Wild(_) | Pat::Macro(_) | Pat::Constant(_) => {}
            }
        }
    };
}

walks!(Visit<'a>, [], visit_expr visit_block visit_stmt visit_pat visit_macro);
walks!(VisitMut, [mut], visit_expr_mut visit_block_mut visit_stmt_mut visit_pat_mut visit_macro_mut);

pub fn visit_macro<'a, V: Visit<'a> + ?Sized>(v: &mut V, call: &'a Macro) {
    call.parsed.iter().flat_map(|it| &it.arguments).for_each(|argument| v.visit_expr(argument));
}

/// A call keeps its own tokens, which `assert!` prints, unless an argument changes.
pub fn visit_macro_mut<V: VisitMut + ?Sized>(v: &mut V, call: &mut Macro) {
    let Some(parsed) = &mut call.parsed else { return };
    let before = parsed.tokens().to_string();
    parsed.arguments.iter_mut().for_each(|argument| v.visit_expr_mut(argument));
    let after = parsed.tokens();
    if after.to_string() != before {
        call.written.tokens = after;
    }
}

impl Expr {
    /// Calls `enter` on itself and on each expression inside one for which that has returned true.
    pub fn walk<'a>(&'a self, enter: impl FnMut(&'a Expr) -> bool) {
        struct Walker<F>(F);

        impl<'a, F: FnMut(&'a Expr) -> bool> Visit<'a> for Walker<F> {
            fn visit_expr(&mut self, expr: &'a Expr) {
                if (self.0)(expr) {
                    visit_expr(self, expr);
                }
            }
        }
        Walker(enter).visit_expr(self);
    }

    /// Calls `each` on itself and on what is inside it, but for the bodies of blocks and closures.
    pub fn walk_operands<'a>(&'a self, each: impl FnMut(&'a Expr)) {
        struct Walker<F>(F);

        impl<'a, F: FnMut(&'a Expr)> Visit<'a> for Walker<F> {
            fn visit_block(&mut self, _: &Block) {}

            fn visit_expr(&mut self, expr: &'a Expr) {
                (self.0)(expr);
                if !matches!(expr, Expr::Closure(_)) {
                    visit_expr(self, expr);
                }
            }
        }
        Walker(each).visit_expr(self);
    }

    /// Whether it or an expression inside it passes `test`.
    pub fn any<'a>(&'a self, mut test: impl FnMut(&'a Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(|expr| {
            found = found || test(expr);
            !found
        });
        found
    }
}

/// Replaces the outermost expressions for which its function has something.
pub struct Replacer<F>(pub F);

impl<F: FnMut(&Expr) -> Option<Expr>> VisitMut for Replacer<F> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match (self.0)(expr) {
            Some(new) => *expr = new,
            None => visit_expr_mut(self, expr),
        }
    }
}
