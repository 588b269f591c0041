//! A location as clients and the backend write it. No error quotes a coordinate.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};
use serde_json::Value;

use super::point::Location;
use crate::protocol::ids::MapName;

/// How far a map reaches from 0, along either axis.
const MAP_REACH: f64 = 1e9;
const SHAPE: &str = "must have either lat and lon, or map, x and y";

/// A point on the globe (`lat` and `lon`), or on one of the game's own maps (`map`, `x` and `y`).
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Location")]
pub struct LocationFields {
    /// Degrees north, from -90 to 90.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lat: Option<f64>,
    /// Degrees east, from -180 to 180.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lon: Option<f64>,
    /// A name that the game chooses. Nothing on one map is near anything on another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<MapName>,
    /// In the map's units, within ±10^9.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x: Option<f64>,
    /// In the map's units, within ±10^9.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y: Option<f64>,
}

impl TryFrom<LocationFields> for Location {
    type Error = &'static str;

    fn try_from(fields: LocationFields) -> Result<Self, &'static str> {
        let within = |value: f64, reach: f64, rule| if value.abs() <= reach { Ok(value) } else { Err(rule) };
        match fields {
            LocationFields { lat: Some(lat), lon: Some(lon), map: None, x: None, y: None } => Ok(Self {
                map: None,
                y: within(lat, 90.0, "lat must be from -90 to 90")?,
                x: within(lon, 180.0, "lon must be from -180 to 180")?,
            }),
            LocationFields { lat: None, lon: None, map: map @ Some(_), x: Some(x), y: Some(y) } => Ok(Self {
                map,
                x: within(x, MAP_REACH, "x must be from -10^9 to 10^9")?,
                y: within(y, MAP_REACH, "y must be from -10^9 to 10^9")?,
            }),
            _ => Err(SHAPE),
        }
    }
}

/// serde's own errors would quote the value.
fn read(value: &Value) -> Result<Location, String> {
    let number = |name: &str| match &value[name] {
        Value::Null => Ok(None),
        given => given.as_f64().map(Some).ok_or_else(|| format!("{name} must be a number")),
    };
    let map = match &value["map"] {
        Value::Null => None,
        Value::String(name) => Some(name.parse().map_err(|cause| format!("{cause} (in map)"))?),
        _ => return Err("map must be a string".into()),
    };
    let fields = LocationFields { lat: number("lat")?, lon: number("lon")?, map, x: number("x")?, y: number("y")? };
    Ok(fields.try_into()?)
}

impl<'de> Deserialize<'de> for Location {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        read(&Value::deserialize(input)?).map_err(D::Error::custom)
    }
}

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (x, y) = (Some(self.x), Some(self.y));
        let fields = match &self.map {
            None => LocationFields { lat: y, lon: x, ..Default::default() },
            map => LocationFields { map: map.clone(), x, y, ..Default::default() },
        };
        fields.serialize(out)
    }
}

impl JsonSchema for Location {
    fn schema_name() -> Cow<'static, str> {
        LocationFields::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        LocationFields::json_schema(generator)
    }
}

/// A new location, or `{}` for none. In an update, null would leave the location as it is.
pub struct LocationChange(pub Option<Location>);

impl<'de> Deserialize<'de> for LocationChange {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match Value::deserialize(input)? {
            Value::Object(fields) if fields.values().all(Value::is_null) => Ok(Self(None)),
            Value::Array(items) if items.is_empty() => Ok(Self(None)),
            value => read(&value).map(Some).map(Self).map_err(D::Error::custom),
        }
    }
}
