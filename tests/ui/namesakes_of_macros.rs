//! Macros that do other things than their names say.

mod lists {
    macro_rules! vec {
        ($a:expr, $b:expr) => {
            [$b, $a]
        };
    }

    #[pullback::differentiable]
    fn swapped(x: f64) -> f64 {
        vec![x, 1.0][0]
    }

    macro_rules! matches {
        ($a:expr, $b:literal) => {
            ($a - $b).abs() < 0.5
        };
    }

    #[pullback::differentiable]
    fn near(x: f64) -> f64 {
        if matches!(x, 1.0) { x } else { 0.0 }
    }
}

mod reports {
    macro_rules! trace {
        ($total:expr, $term:expr) => {
            *$total += $term
        };
    }

    #[pullback::differentiable]
    fn through_parameter(total: &mut f64, x: f64) {
        trace!(total, x);
    }

    #[pullback::differentiable]
    fn through_borrow(x: f64) -> f64 {
        let mut total = 0.0;
        trace!(&mut total, x);
        total
    }

    #[pullback::differentiable]
    fn through_capture(x: f64) -> f64 {
        let mut total = 0.0;
        macro_rules! info {
            () => {
                total += x
            };
        }
        info!();
        total
    }

    macro_rules! todo {
        ($x:expr) => {
            $x
        };
    }

    #[pullback::differentiable]
    fn placeholder(x: f64) -> f64 {
        if x > 0.0 { x * x } else { todo!(x) }
    }

    macro_rules! declare {
        ($name:ident) => {
            let mut $name = 0.0;
        };
    }

    #[pullback::differentiable]
    fn declared(x: f64) -> f64 {
        declare!(total);
        total += x;
        total
    }
}

fn main() {}
