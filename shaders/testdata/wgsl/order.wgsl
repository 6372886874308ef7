struct Data {
    seed: array<i32, 4>,
    quad: vec4i,
    result: array<i32, 48>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

var<private> trail: i32;
var<private> at: i32;

fn signed_remainder(x: i32, y: i32) -> i32 {
    return x - x / y * y;
}

fn mark(digit: i32) -> i32 {
    trail = trail * 3 + digit;
    return trail;
}

fn peek() -> i32 {
    return trail;
}

fn put(value: i32) {
    let at_was = at;
    at = at_was + 1;
    if u32(at_was) < 48u {
        data.result[at_was] = value;
    }
}

fn test(digit: i32) -> bool {
    let mark_result = mark(digit);
    return signed_remainder(mark_result, 2) == 0;
}

fn countdown(n_in: i32) -> i32 {
    var n = n_in;
    while n > 3 {
        n -= 2;
    }
    return n;
}

fn swap(a: ptr<function, i32>, b: ptr<function, i32>) {
    let kept = *a;
    *a = *b;
    *b = kept;
}

fn split(value: i32, low: ptr<function, i32>, high: ptr<function, i32>) -> i32 {
    *low = value & 3;
    *high = value >> 2u;
    return value + 1;
}

fn bump(pair: ptr<function, vec2i>) {
    *pair += vec2i(10, 20);
    var a = (*pair).x;
    var b = (*pair).y;
    swap(&a, &b);
    (*pair).x = a;
    (*pair).y = b;
}

fn triple(n: i32) -> array<i32, 3> {
    return array<i32, 3>(n, n * 2, n * 3);
}

@compute @workgroup_size(1, 1, 1)
fn main() {
    trail = data.seed[0] + 1;
    var i = data.seed[1] & 1;
    var list = array<i32, 4>(data.seed[0], data.seed[1], data.seed[2], data.seed[3]);
    let trail_was = trail;
    let mark_result = mark(1);
    put(trail_was + mark_result * 2 - peek());
    let value = peek();
    trail = 5;
    put(value + trail + peek());
    let mark_result_2 = mark(1);
    let mark_result_3 = mark(2);
    put(mark_result_2 - mark_result_3);
    let i_was = i;
    i++;
    let i_was_2 = i;
    i++;
    i++;
    put(i_was + i_was_2 * 10 + i * 100);
    i = 0;
    let i_was_3 = i;
    i++;
    list[i_was_3] = i + 7;
    i++;
    list[i] += 5;
    put(list[0] * 100 + list[2]);
    i = 3;
    put(i + 1);
    var a: i32;
    var b: i32;
    b = data.seed[2] + 2;
    a = b;
    put(a * b);
    let stored = data.seed[3] * 2;
    data.result[47] = stored;
    put(stored);
    let value_2 = data.seed[3];
    data.seed[3] = value_2 + 1;
    let stored_2 = data.seed[2] - 1;
    data.seed[2] = stored_2;
    put(value_2 + stored_2);
    var holds = test(1);
    if holds {
        holds = test(2);
    }
    var holds_2 = test(3);
    if !holds_2 {
        holds_2 = test(4);
    }
    let test_result = test(5);
    let test_result_2 = test(6);
    put(i32(holds) + i32(holds_2) * 2 + i32(test_result != test_result_2) * 4);
    var chosen: i32;
    if data.seed[0] > 3 {
        chosen = mark(1);
    } else if data.seed[1] > 3 {
        chosen = mark(2);
    } else {
        chosen = mark(3);
    }
    put(chosen);
    if data.seed[0] > 1 {
        mark(4);
    } else {
        mark(5);
    }
    put(trail);
    var holds_3 = data.seed[0] > 100;
    if holds_3 {
        holds_3 = countdown(data.seed[0]) == 3;
    }
    put(i32(holds_3));
    var b_2 = list[1];
    swap(&a, &b_2);
    list[1] = b_2;
    var a_2 = list[0];
    var b_3 = list[3];
    swap(&a_2, &b_3);
    list[0] = a_2;
    list[3] = b_3;
    put(a + list[0] * 10 + list[1] * 100);
    let split_result = split(data.seed[1] + 13, &a, &b);
    put(split_result + a * 10 + b * 100);
    var low: i32;
    var high: i32;
    split(9, &low, &high);
    trail = low;
    data.result[46] = high;
    put(trail);
    var pair = data.quad.wy;
    bump(&pair);
    data.quad.w = pair.x;
    data.quad.y = pair.y;
    let lanes = data.quad.xz + 1;
    data.quad.z = lanes.x;
    data.quad.x = lanes.y;
    if u32(vec3i(4, 3, 2)[i - 2] - 1) < 4u {
        data.quad[vec3i(4, 3, 2)[i - 2] - 1] += 3;
    }
    var copy = data.quad;
    let lanes_2 = copy.xy;
    copy.y = lanes_2.x;
    copy.x = lanes_2.y;
    let lanes_3 = copy.zw * 2;
    copy.z = lanes_3.x;
    copy.w = lanes_3.y;
    let lanes_4 = vec2i(i, 4);
    copy.x = lanes_4.x;
    copy.z = lanes_4.y;
    put(copy.z + copy.y + copy.w);
    var value_3 = triple(a);
    put(value_3[i - 1]);
}
