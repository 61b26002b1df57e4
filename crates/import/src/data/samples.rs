//! Sample pictures, drawn at any size. They use only arithmetic that gives the same bytes everywhere, since links name them.

type Colour = [f32; 3];

fn mixed(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|channel| from[channel] + (to[channel] - from[channel]) * share.clamp(0.0, 1.0))
}

/// A place in a picture that is 1 high, and the size of a pixel there.
#[derive(Clone, Copy)]
struct Spot {
    x: f32,
    y: f32,
    width: f32,
    pixel: f32,
}

impl Spot {
    /// Paints where `depth` is above 0, with a soft edge one pixel wide.
    fn paint(self, under: Colour, over: Colour, depth: f32) -> Colour {
        mixed(under, over, depth / self.pixel + 0.5)
    }

    /// `x` is a share of the width.
    fn distance(self, x: f32, y: f32) -> f32 {
        let across = self.x - x * self.width;
        let down = self.y - y;
        (across * across + down * down).sqrt()
    }
}

/// Rises from 0 to 1 and falls again, once for each whole number.
fn zigzag(at: f32) -> f32 {
    (2.0 * (at - at.floor()) - 1.0).abs()
}

fn landscape(spot: Spot) -> Colour {
    let shore = 0.7;
    // The lake mirrors all above it, with ripples.
    let ripple = (spot.y - shore).max(0.0) * 0.1 * (zigzag(spot.y * 22.0) - 0.5);
    let above =
        Spot { x: spot.x + ripple, y: shore - (spot.y - shore).abs() * if spot.y > shore { 1.7 } else { 1.0 }, ..spot };
    let mut colour = mixed(
        mixed([38.0, 70.0, 150.0], [226.0, 128.0, 132.0], above.y / 0.38),
        [255.0, 206.0, 120.0],
        (above.y - 0.3) / 0.25,
    );
    colour = above.paint(colour, [255.0, 246.0, 214.0], 0.09 - above.distance(0.68, 0.3));
    for (rank, shade) in [(0.0, [118.0, 92.0, 152.0]), (1.0, [70.0, 66.0, 122.0]), (2.0, [36.0, 52.0, 84.0])] {
        let ridge = zigzag(above.x * (1.1 + 0.5 * rank) + 0.37 * rank + 0.3) * 0.17
            + zigzag(above.x * (4.3 + rank) + rank) * 0.04;
        colour = above.paint(colour, shade, above.y - (0.5 + 0.09 * rank - ridge * (1.2 - 0.3 * rank)));
    }
    colour = spot.paint(colour, mixed(colour, [24.0, 70.0, 110.0], 0.35), spot.y - shore);
    for (x, top) in [(0.07, 0.3), (0.18, 0.48), (0.93, 0.55)] {
        let down = spot.y - top;
        let reach = down * (0.1 + 0.1 * (down * 14.0 - (down * 14.0).floor()));
        colour = spot.paint(colour, [14.0, 40.0, 38.0], reach - (spot.x - x * spot.width).abs());
    }
    colour
}

fn shapes(spot: Spot) -> Colour {
    let across = (spot.x - 0.72 * spot.width).abs();
    let down = (spot.y - 0.28).abs();
    let is_dark = ((spot.x * 12.0) as u32 + (spot.y * 12.0) as u32).is_multiple_of(2);
    let mut colour = if spot.y > 10.0 / 12.0 && is_dark { [20.0; 3] } else { [245.0, 242.0, 234.0] };
    colour = spot.paint(colour, [222.0, 52.0, 48.0], 0.22 - spot.distance(0.26, 0.3));
    colour = spot.paint(colour, [36.0, 92.0, 206.0], 0.17 - across.max(down));
    colour = spot.paint(
        colour,
        [40.0, 164.0, 88.0],
        (0.77 - spot.y).min(0.6 * (spot.y - 0.36) - (spot.x - 0.48 * spot.width).abs()),
    );
    spot.paint(colour, [246.0, 186.0, 24.0], 0.025 - (spot.distance(0.84, 0.65) - 0.1).abs())
}

/// RGBA, row by row. `None` if there is no sample of that name.
pub fn sample(name: &str, [width, height]: [u32; 2]) -> Option<Vec<u8>> {
    let scene: fn(Spot) -> Colour = match name {
        "landscape" => landscape,
        "shapes" => shapes,
        "fog" => |spot| mixed(landscape(spot), [150.0, 154.0, 160.0], 0.74),
        _ => return None,
    };
    let pixel = 1.0 / height as f32;
    let at = |index: u32| {
        let [x, y] = [index % width, index / width].map(|place| (place as f32 + 0.5) * pixel);
        let [red, green, blue] =
            scene(Spot { x, y, width: width as f32 * pixel, pixel }).map(|level| (level + 0.5) as u8);
        [red, green, blue, 255]
    };
    Some((0..width * height).flat_map(at).collect())
}
