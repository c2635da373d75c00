//! The smallest change to many variables that meets a few linear conditions.

use glam::Vec4;

use crate::portable::sum_of;

pub(super) struct Condition {
    /// How the quantity changes with each variable.
    pub gradient: Vec<f32>,
    /// How much it has to change.
    pub shortfall: f32,
    /// From nearly 0, for a condition that must hold, up; at 1 a typical one is met half way.
    pub slack: f32,
}

/// Sums in four lanes, which a plain floating-point sum may not be reordered into.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    let lanes: Vec4 =
        a.iter().zip(b).map(|(&a, &b)| Vec4::from_array(a) * Vec4::from_array(b)).sum();
    sum_of(lanes) + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// The change that minimises the sum of `change^2 / freedom`.
pub(super) fn least_change(conditions: &[Condition], freedom: &[f32]) -> Vec<f32> {
    let count = conditions.len();
    let mut rows = vec![vec![0.0_f64; count + 1]; count];
    for (i, condition) in conditions.iter().enumerate() {
        let freed: Vec<f32> = condition.gradient.iter().zip(freedom).map(|(g, f)| g * f).collect();
        for (j, other) in conditions[..=i].iter().enumerate() {
            let product = dot(&freed, &other.gradient);
            (rows[i][j], rows[j][i]) = (product.into(), product.into());
        }
        rows[i][count] = condition.shortfall.into();
    }
    let typical = (0..count).map(|i| rows[i][i]).sum::<f64>() / count as f64;
    for (i, condition) in conditions.iter().enumerate() {
        rows[i][i] += f64::from(condition.slack) * typical + 1e-12;
    }

    // The matrix is positive definite, so Gauss-Jordan elimination needs no pivoting.
    for i in 0..count {
        let pivot: Vec<f64> = rows[i].iter().map(|x| x / rows[i][i]).collect();
        for row in &mut rows {
            let factor = row[i];
            row.iter_mut().zip(&pivot).for_each(|(x, pivot)| *x -= factor * pivot);
        }
        rows[i] = pivot;
    }

    let mut change = vec![0.0; freedom.len()];
    for (condition, row) in conditions.iter().zip(&rows) {
        for ((change, gradient), freedom) in change.iter_mut().zip(&condition.gradient).zip(freedom)
        {
            *change += row[count] as f32 * gradient * freedom;
        }
    }
    if !change.iter().all(|x| x.is_finite()) {
        change.fill(0.0);
    }
    change
}
