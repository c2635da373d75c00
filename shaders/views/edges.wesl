// Edge functions on the hardware's grid. Their products pass 32 bits, so each is taken in two parts:
// whole pixels, and the rest.

// Twice the area of (start, end, point), positive where that is anticlockwise on the screen: 256
// times the first number, plus the second.
fn twice_area(start: vec2<i32>, end: vec2<i32>, point: vec2<i32>) -> vec2<i32> {
    let along = end - start;
    let whole = (point - start) >> vec2(8u);
    let rest = (point - start) & vec2(255);
    let low = rest.x * along.y - rest.y * along.x;
    return vec2(whole.x * along.y - whole.y * along.x + (low >> 8u), low & 255);
}

// In steps of whole pixels: not negative where the top-left rule covers `point`.
fn edge_function(start: vec2<i32>, end: vec2<i32>, point: vec2<i32>) -> i32 {
    let is_top_or_left = end.y > start.y || (end.y == start.y && end.x < start.x);
    let area = twice_area(start, end, point);
    return area.x - i32(area.y == 0 && !is_top_or_left);
}
