//! The outline of one SVG element, in its own coordinates.

use kurbo::{Affine, BezPath, Ellipse, PathEl, Point, Rect, Shape};
use slipframe_message::message;
use slipframe_rules::{MAX_POINTS, TrackError};
use svgtypes::{
    Length, PathParser, PathSegment, PointsParser, SimplePathSegment, SimplifyingPathParser,
};

use crate::import::xml::{Element, MAX_DEPTH};

/// A curve of any size takes steps in proportion, so sizes are checked first.
const MAX_COORDINATE: f64 = 1e8;
/// Lettering and scenery may have more points than the circuit.
pub(super) const MAX_DRAWN_POINTS: usize = 5 * MAX_POINTS;

/// Of an `svg` within another.
pub(super) fn viewport(element: &Element) -> Affine {
    let corner = Affine::translate(point(element, ["x", "y"]).to_vec2());
    let view = element.attribute("viewBox").and_then(|text| text.parse::<svgtypes::ViewBox>().ok());
    match (view, number(element, "width"), number(element, "height")) {
        (Some(view), Some(width), Some(height)) => corner
            .pre_scale((width / view.w).min(height / view.h))
            .pre_translate((-view.x, -view.y).into()),
        _ => corner,
    }
}

fn number(element: &Element, name: &str) -> Option<f64> {
    let length: Length = element.attribute(name)?.trim().parse().ok()?;
    let is_usable =
        length.unit != svgtypes::LengthUnit::Percent && length.number.abs() <= MAX_COORDINATE;
    is_usable.then_some(length.number)
}

pub(super) fn point(element: &Element, [x, y]: [&str; 2]) -> Point {
    Point::new(number(element, x).unwrap_or(0.0), number(element, y).unwrap_or(0.0))
}

pub(super) fn is_in_reach(point: Point) -> bool {
    point.x.abs() <= MAX_COORDINATE && point.y.abs() <= MAX_COORDINATE
}

pub(super) fn too_large(element: &Element) -> TrackError {
    element
        .flaw(message!("svg-shape-too-far", "a shape reaches more than 100,000 km from the origin"))
}

/// Empty for an element that draws no outline. A browser draws a path up to its first mistake, and
/// so does this, which then sets `is_damaged`.
pub(super) fn shape(element: &Element, is_damaged: &mut bool) -> Result<BezPath, TrackError> {
    let size = |name| number(element, name).unwrap_or(0.0);
    let through = |points: &mut dyn Iterator<Item = Point>| {
        let first = points.next().map(PathEl::MoveTo);
        first.into_iter().chain(points.map(PathEl::LineTo)).collect::<BezPath>()
    };
    let round = |radii| Ellipse::new(point(element, ["cx", "cy"]), radii, 0.0).to_path(1e-3);
    Ok(match element.name() {
        "path" => path(element, is_damaged)?,
        "line" => {
            through(&mut [["x1", "y1"], ["x2", "y2"]].map(|it| point(element, it)).into_iter())
        }
        name @ ("polygon" | "polyline") => {
            let text = element.attribute("points").unwrap_or_default();
            let points = || PointsParser::from(text.as_str()).map(Point::from);
            through(&mut points().chain(points().take(usize::from(name == "polygon"))))
        }
        "circle" => round((size("r"), size("r"))),
        "ellipse" => round(radii(element)),
        "rect" => rounded_rect(element),
        _ => BezPath::new(),
    })
}

/// One that is missing is as the other.
fn radii(element: &Element) -> (f64, f64) {
    let [x, y] = ["rx", "ry"].map(|name| number(element, name));
    (x.or(y).unwrap_or(0.0), y.or(x).unwrap_or(0.0))
}

/// Empty for one with square corners, which is a background or a frame.
fn rounded_rect(element: &Element) -> BezPath {
    let [width, height] = ["width", "height"].map(|name| number(element, name).unwrap_or(0.0));
    let (across, upright) = radii(element);
    if across.min(upright) <= 0.0 || across.max(upright) * 4.0 <= width.min(height) {
        return BezPath::new();
    }
    let rect = Rect::from_origin_size(point(element, ["x", "y"]), (width, height));
    let stretch = Affine::scale_non_uniform(1.0, (upright / across).clamp(0.01, 100.0));
    stretch * stretch.inverse().transform_rect_bbox(rect).to_rounded_rect(across).to_path(1e-3)
}

fn path(element: &Element, is_damaged: &mut bool) -> Result<BezPath, TrackError> {
    let text = element.attribute("d").unwrap_or_default();
    let is_huge_arc = |step| match step {
        Ok(PathSegment::EllipticalArc { rx, ry, x, y, .. }) => {
            !(is_in_reach((rx, ry).into()) && is_in_reach((x, y).into()))
        }
        _ => false,
    };
    // The simplifying parser recurses for each step that draws nothing.
    let mut closes = 0;
    let is_idling = |step| {
        closes = if matches!(step, Ok(PathSegment::ClosePath { .. })) { closes + 1 } else { 0 };
        closes > MAX_DEPTH
    };
    if PathParser::from(text.as_str()).any(is_huge_arc) {
        return Err(too_large(element));
    } else if PathParser::from(text.as_str()).any(is_idling) {
        return Err(
            element.flaw(message!("svg-closed-repeatedly", "a path is closed again and again"))
        );
    }
    let mut path = BezPath::new();
    for step in SimplifyingPathParser::from(text.as_str()) {
        *is_damaged = step.is_err();
        let Ok(step) = step else { break };
        let step = match step {
            SimplePathSegment::MoveTo { x, y } => PathEl::MoveTo((x, y).into()),
            SimplePathSegment::LineTo { x, y } => PathEl::LineTo((x, y).into()),
            SimplePathSegment::Quadratic { x1, y1, x, y } => {
                PathEl::QuadTo((x1, y1).into(), (x, y).into())
            }
            SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
                PathEl::CurveTo((x1, y1).into(), (x2, y2).into(), (x, y).into())
            }
            SimplePathSegment::ClosePath => PathEl::ClosePath,
        };
        if !step.end_point().is_none_or(is_in_reach) {
            return Err(too_large(element));
        } else if path.elements().len() > MAX_DRAWN_POINTS {
            return Err(TrackError::too_many_points());
        }
        path.push(step);
    }
    Ok(path)
}
