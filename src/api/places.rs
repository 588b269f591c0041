//! The backend's own places, such as NPCs and events.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{self, Body, Page, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::nearby::{Circle, NearbyPlaces, NewPlace, PlaceAnswer, PlacePage},
    protocol::{Empty, Error, Location, LocationFields, MapName, PlaceId, input::Int},
};

routes! {
    tag = "places";
    /// List the places
    get "/places" [Read] => list_places, "A page of places, in order of id";
    /// Find the places near a location
    get "/nearby/places" [Read] => find_places, "The nearest places";
    /// Read a place
    get "/places/{id}" [Read] => read_place, "The place";
    /// Put a place on the globe or on a map, or move it
    put "/places/{id}" [Settings] => put_place, "The place, which players can now find";
    /// Delete a place
    delete "/places/{id}" [Settings] => delete_place, "The place is gone, or was not there";
}

#[derive(Deserialize, JsonSchema)]
struct OfPlace {
    /// An id that you choose.
    id: PlaceId,
}

#[derive(Deserialize, JsonSchema)]
struct Around {
    /// Degrees north. Give `lat` and `lon`, or else `map`, `x` and `y`.
    lat: Option<f64>,
    /// Degrees east.
    lon: Option<f64>,
    /// The name of one of the game's maps.
    map: Option<MapName>,
    /// In the map's units.
    x: Option<f64>,
    /// In the map's units.
    y: Option<f64>,
    /// In metres on the globe, and in its units on a map.
    radius: f64,
    /// The most items to return: 20 by default, and at most the setting `nearby.max_results`.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
}

async fn list_places(node: State<Arc<Node>>, page: Query<Page>) -> Answer<PlacePage> {
    node.features.nearby.all_places(page.into()).await.map(Json)
}

async fn find_places(node: State<Arc<Node>>, Query(around): Query<Around>) -> Answer<NearbyPlaces> {
    let Around { lat, lon, map, x, y, radius, limit } = around;
    let origin = Location::try_from(LocationFields { lat, lon, map, x, y })
        .map_err(|cause| Error::invalid_field("location", format!("location: {cause}")))?;
    node.features.nearby.places(&origin, Circle { radius, limit }).await.map(Json)
}

async fn read_place(node: State<Arc<Node>>, Path(place): Path<OfPlace>) -> Answer<PlaceAnswer> {
    node.features.nearby.place(&place.id).await.map(Json)
}

async fn put_place(node: State<Arc<Node>>, Path(place): Path<OfPlace>, body: Body<NewPlace>) -> Answer<PlaceAnswer> {
    node.features.nearby.put_place(&place.id, body.fields()?).await.map(Json)
}

async fn delete_place(node: State<Arc<Node>>, Path(place): Path<OfPlace>) -> Answer<Empty> {
    node.features.nearby.delete_place(&place.id).await.map(Json)
}
