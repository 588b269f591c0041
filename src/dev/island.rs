//! The map that the demo draws. `web-demo/public/state/nearby.js` has the same name and size.

use serde_json::{Value, json};

const MAP: &str = "island";
const WIDTH: f64 = 1200.0;
const HEIGHT: f64 = 900.0;
/// How much of the map's width and height is land.
const LAND: f64 = 0.76;
/// In radians. Points that are this far apart on a spiral cover a disc evenly.
const GOLDEN_ANGLE: f64 = 2.399_963;

pub fn location(x: f64, y: f64) -> Value {
    json!({"map": MAP, "x": x.round(), "y": y.round()})
}

/// Spreads `crowd` bots over the land, so that a pin anywhere has some near it.
pub fn home_of(number: u16, crowd: u16) -> Value {
    let reach = LAND * (f64::from(number) / f64::from(crowd)).sqrt();
    let (sin, cos) = (f64::from(number) * GOLDEN_ANGLE).sin_cos();
    location(WIDTH / 2.0 * (1.0 + reach * cos), HEIGHT / 2.0 * (1.0 + reach * sin))
}
