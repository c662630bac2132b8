//! Draws the table as bars.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::path::Path;

const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(86, 180, 233), RGBColor(213, 94, 0), RGBColor(140, 140, 140)];

pub struct Panel {
    pub title: &'static str,
    /// By link and then by stack. A race that did not finish has no finite value.
    pub values: Vec<Vec<f64>>,
}

pub fn draw(
    path: &Path,
    links: &[String],
    stacks: &[&str],
    panels: &[Panel],
) -> Result<(), Box<dyn std::error::Error>> {
    let page = SVGBackend::new(path, (860, 40 + 260 * panels.len() as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    let (legend, body) = page.split_vertically(40);
    for ((stack, colour), left) in stacks.iter().zip(COLOURS).zip((50..).step_by(200)) {
        legend.draw(&Rectangle::new([(left, 14), (left + 14, 28)], colour.filled()))?;
        legend.draw(&Text::new(*stack, (left + 20, 15), ("sans-serif", 17)))?;
    }
    let label = TextStyle::from(("sans-serif", 14)).pos(Pos::new(HPos::Center, VPos::Bottom));
    for (area, panel) in body.split_evenly((panels.len(), 1)).iter().zip(panels) {
        let top = panel
            .values
            .iter()
            .flatten()
            .copied()
            .filter(|value| value.is_finite())
            .fold(0.0, f64::max)
            * 1.12;
        let mut chart = ChartBuilder::on(area)
            .caption(panel.title, ("sans-serif", 20))
            .margin(10)
            .build_cartesian_2d(0.0..links.len() as f64, -top * 0.12..top)?;
        for (group, (link, values)) in (0..).map(f64::from).zip(links.iter().zip(&panel.values)) {
            chart.draw_series([Text::new(
                link.clone(),
                (group + 0.5, -top * 0.12),
                label.clone(),
            )])?;
            for (bar, (value, colour)) in (0..).map(f64::from).zip(values.iter().zip(COLOURS)) {
                let left = group + 0.1 + bar * 0.2;
                let (height, text) = if value.is_finite() {
                    (*value, format!("{value:.1}"))
                } else {
                    (0.0, "failed".to_owned())
                };
                chart.draw_series([Rectangle::new(
                    [(left, 0.0), (left + 0.18, height)],
                    colour.filled(),
                )])?;
                chart.draw_series([Text::new(
                    text,
                    (left + 0.09, height + top * 0.01),
                    label.clone(),
                )])?;
            }
        }
    }
    Ok(page.present()?)
}
