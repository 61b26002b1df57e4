//! Sample pictures, drawn at any size.
//!
//! Links name them, so they use only arithmetic that gives the same bytes everywhere. Their numbers are simply what
//! looked good.

type Colour = [f32; 3];

fn mixed(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|channel| from[channel] + (to[channel] - from[channel]) * share.clamp(0.0, 1.0))
}

/// A point in a picture, in units of the picture's height.
#[derive(Clone, Copy)]
struct Point {
    x: f32,
    y: f32,
    /// The width of the picture.
    width: f32,
    /// The side of one pixel.
    pixel: f32,
}

impl Point {
    /// Paints where `depth` is above 0, with a soft edge one pixel wide.
    fn paint(self, under: Colour, over: Colour, depth: f32) -> Colour {
        mixed(under, over, depth / self.pixel + 0.5)
    }

    /// The distance to a point whose `x` is a share of the width.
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

fn landscape(point: Point) -> Colour {
    let shore = 0.7;
    // The lake mirrors all above it, with ripples.
    let ripple = (point.y - shore).max(0.0) * 0.1 * (zigzag(point.y * 22.0) - 0.5);
    let squeeze = if point.y > shore { 1.7 } else { 1.0 };
    let above = Point { x: point.x + ripple, y: shore - (point.y - shore).abs() * squeeze, ..point };
    let upper_sky = mixed([38.0, 70.0, 150.0], [226.0, 128.0, 132.0], above.y / 0.38);
    let mut colour = mixed(upper_sky, [255.0, 206.0, 120.0], (above.y - 0.3) / 0.25);
    // The sun stands behind three ranges of mountains.
    colour = above.paint(colour, [255.0, 246.0, 214.0], 0.09 - above.distance(0.68, 0.3));
    for (rank, shade) in [(0.0, [118.0, 92.0, 152.0]), (1.0, [70.0, 66.0, 122.0]), (2.0, [36.0, 52.0, 84.0])] {
        let ridge = zigzag(above.x * (1.1 + 0.5 * rank) + 0.37 * rank + 0.3) * 0.17
            + zigzag(above.x * (4.3 + rank) + rank) * 0.04;
        colour = above.paint(colour, shade, above.y - (0.5 + 0.09 * rank - ridge * (1.2 - 0.3 * rank)));
    }
    colour = point.paint(colour, mixed(colour, [24.0, 70.0, 110.0], 0.35), point.y - shore);
    // Three fir trees stand in front.
    for (x, top) in [(0.07, 0.3), (0.18, 0.48), (0.93, 0.55)] {
        let down = point.y - top;
        let reach = down * (0.1 + 0.1 * (down * 14.0 - (down * 14.0).floor()));
        colour = point.paint(colour, [14.0, 40.0, 38.0], reach - (point.x - x * point.width).abs());
    }
    colour
}

/// A red disc, a blue square, a green triangle and a yellow ring, above a strip of checks.
fn shapes(point: Point) -> Colour {
    let across = (point.x - 0.72 * point.width).abs();
    let down = (point.y - 0.28).abs();
    let is_dark = ((point.x * 12.0) as u32 + (point.y * 12.0) as u32).is_multiple_of(2);
    let mut colour = if point.y > 10.0 / 12.0 && is_dark { [20.0; 3] } else { [245.0, 242.0, 234.0] };
    colour = point.paint(colour, [222.0, 52.0, 48.0], 0.22 - point.distance(0.26, 0.3));
    colour = point.paint(colour, [36.0, 92.0, 206.0], 0.17 - across.max(down));
    colour = point.paint(
        colour,
        [40.0, 164.0, 88.0],
        (0.77 - point.y).min(0.6 * (point.y - 0.36) - (point.x - 0.48 * point.width).abs()),
    );
    point.paint(colour, [246.0, 186.0, 24.0], 0.025 - (point.distance(0.84, 0.65) - 0.1).abs())
}

/// RGBA, row by row. `None` if there is no sample of that name.
pub fn sample(name: &str, [width, height]: [u32; 2]) -> Option<Vec<u8>> {
    let scene: fn(Point) -> Colour = match name {
        "landscape" => landscape,
        "shapes" => shapes,
        "fog" => |point| mixed(landscape(point), [150.0, 154.0, 160.0], 0.74),
        _ => return None,
    };
    let pixel = 1.0 / height as f32;
    let mut rgba = Vec::with_capacity(width as usize * height as usize * 4);
    for row in 0..height {
        for column in 0..width {
            let x = (column as f32 + 0.5) * pixel;
            let y = (row as f32 + 0.5) * pixel;
            let colour = scene(Point { x, y, width: width as f32 * pixel, pixel });
            rgba.extend(colour.map(|level| (level + 0.5) as u8));
            rgba.push(255);
        }
    }
    Some(rgba)
}
