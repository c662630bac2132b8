//! Stretches of time, and how they are found in a row of samples.

use slipframe_message::Value;

/// In milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    pub start: i64,
    pub end: i64,
}

impl Span {
    pub fn new(start: i64, end: i64) -> Self {
        Self { start, end: end.max(start) }
    }

    pub fn length(self) -> i64 {
        self.end - self.start
    }

    pub fn seconds(self) -> Value {
        Value::Decimal(format!("{:.1}", self.length() as f64 / 1000.0))
    }

    pub fn widened(self, ms: i64) -> Self {
        Self::new(self.start - ms, self.end + ms)
    }

    /// The items of a list that is in the order of time, as far as they fall within this.
    pub fn of<T>(self, list: &[(i64, T)]) -> &[(i64, T)] {
        &list[list.partition_point(|(ms, _)| *ms < self.start)
            ..list.partition_point(|(ms, _)| *ms <= self.end)]
    }
}

/// In order, with none touching another.
#[derive(Clone, Default)]
pub(super) struct Spans(pub Vec<Span>);

impl Spans {
    /// Those with no more than `gap_ms` between them become one.
    pub fn joined(spans: impl IntoIterator<Item = Span>, gap_ms: i64) -> Self {
        let mut spans = Vec::from_iter(spans);
        spans.sort_unstable();
        spans.dedup_by(|later, earlier| {
            let is_near = later.start <= earlier.end + gap_ms;
            earlier.end = if is_near { earlier.end.max(later.end) } else { earlier.end };
            is_near
        });
        Self(spans)
    }

    fn touching(&self, span: Span) -> impl Iterator<Item = &Span> {
        let first = self.0.partition_point(|own| own.end < span.start);
        self.0[first..].iter().take_while(move |own| own.start <= span.end)
    }

    pub fn touch(&self, span: Span) -> bool {
        self.touching(span).next().is_some()
    }

    /// What is left of `span` without these.
    pub fn cut_from(&self, span: Span) -> Vec<Span> {
        let starts = std::iter::once(span.start).chain(self.touching(span).map(|own| own.end));
        let ends = self.touching(span).map(|own| own.start).chain([span.end]);
        starts.zip(ends).map(|(start, end)| Span::new(start, end)).collect()
    }
}

/// The stretches in which the scores add up to `threshold`. Each ends at its highest sum, once the sum
/// has fallen to nothing or by twice the threshold.
pub(super) fn spells(scores: impl IntoIterator<Item = (Span, f64)>, threshold: f64) -> Vec<Span> {
    let (mut found, mut sum, mut best) = (Vec::new(), 0.0, None::<(Span, f64)>);
    for (span, score) in scores.into_iter().chain([(Span::default(), f64::NEG_INFINITY)]) {
        sum += score;
        if sum > best.map_or(0.0, |(_, highest)| highest) {
            best =
                Some((Span::new(best.map_or(span.start, |(spell, _)| spell.start), span.end), sum));
        } else if sum <= best.map_or(0.0, |(_, highest)| highest - 2.0 * threshold).max(0.0) {
            found.extend(
                best.take().filter(|(_, highest)| *highest >= threshold).map(|(spell, _)| spell),
            );
            sum = 0.0;
        }
    }
    found
}

/// The value that this share of them lie below.
pub(super) fn quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    let rank = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}
