//! Summing up samples.

/// The value that `share` of the samples are at or below.
pub fn percentile(samples: &[f32], share: f32) -> f32 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f32::total_cmp);
    sorted[((sorted.len() - 1) as f32 * share).round() as usize]
}
