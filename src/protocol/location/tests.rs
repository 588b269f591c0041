use proptest::prelude::*;

use super::*;

/// The poles and the date line are as likely as the rest.
fn on_the_globe() -> impl Strategy<Value = Location> {
    let latitude = prop_oneof![-90.0..=90.0, 89.9..=90.0, -90.0..=-88.0, Just(90.0), Just(-90.0)];
    let longitude = prop_oneof![-180.0..=180.0, 179.0..=180.0, -180.0..=-179.0, Just(180.0), Just(-180.0)];
    (longitude, latitude).prop_map(|(x, y)| Location { map: None, x, y })
}

proptest! {
    #[test]
    fn snapping_moves_a_location_less_than_a_kilometre_and_only_once(location in on_the_globe()) {
        let snapped = location.snapped();

        prop_assert!(location.distance(&snapped) < Cell::REACH);
        prop_assert_eq!(snapped.snapped().to_stored(), snapped.to_stored());
    }

    #[test]
    fn a_cell_is_about_a_kilometre_wide_at_every_latitude(location in on_the_globe()) {
        let cell = Cell::of(&location);

        let metres = cell.bounds().width * 111_195.0 * cell.centre().y.to_radians().cos();

        prop_assert!((940.0..1060.0).contains(&metres), "{metres}");
    }

    #[test]
    fn the_areas_within_a_radius_hold_every_cell_within_it(origin in on_the_globe(), other in on_the_globe()) {
        let distance = origin.distance(&other.snapped());
        if distance < 500_000.0 {
            let areas = Area::within(&origin, distance + 0.001);

            prop_assert_eq!(areas.iter().filter(|(area, _)| *area == Cell::of(&other).area()).count(), 1);
        }
    }
}

#[test]
fn london_is_344_kilometres_from_paris() {
    let (london, paris) =
        (Location { map: None, x: -0.1278, y: 51.5074 }, Location { map: None, x: 2.3522, y: 48.8566 });

    assert_eq!((london.distance(&paris) / 1000.0).round(), 344.0);
}

/// Stored entries are found again only if these stay.
#[test]
fn the_grid_is_the_one_that_stored_data_has() {
    let cell = Cell::of(&Location { map: None, x: 0.001, y: 0.001 });

    assert_eq!((&*cell.name(), &*cell.area().name()), ("10000:20000", "@:200:400"));
    assert_eq!(cell.centre().to_stored(), "@ 0.0045 0.0045");
}
