enable subgroups;
diagnostic(off, subgroup_uniformity);

struct Data {
    given: array<u32, 8>,
    wrong: array<array<vec4u, 6>, 8>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

fn safe_divisor(x: u32, y: u32) -> u32 {
    return select(y, 1u, y == 0u);
}

fn safe_quotient(x: u32, y: u32) -> u32 {
    return x / safe_divisor(x, y);
}

@compute @workgroup_size(8, 1, 1)
fn main(
    @builtin(local_invocation_index) gl_LocalInvocationIndex: u32,
    @builtin(subgroup_size) gl_SubgroupSize: u32,
    @builtin(subgroup_invocation_id) gl_SubgroupInvocationID: u32,
) {
    let gl_NumSubgroups = 7u / gl_SubgroupSize + 1u;
    let gl_SubgroupID = subgroup_rank(gl_LocalInvocationIndex);
    let i = gl_LocalInvocationIndex;
    let lane = gl_SubgroupInvocationID;
    let first = i - lane;
    let x = data.given[i];
    var sum = 0u;
    var before = 0u;
    var highest = 0u;
    var lowest = 0xffffffffu;
    var odds = 0u;
    var oddsBefore = 0u;
    var joined = 0u;
    var parity = false;
    var same = true;
    for (var n = first; n < min(first + gl_SubgroupSize, 8u); n++) {
        let y = data.given[n];
        sum += y;
        odds += y & 1u;
        parity = parity != (y > 3u);
        same = same && y == x;
        if n < i {
            before += y;
            oddsBefore += y & 1u;
            lowest = min(lowest, y);
        }
        if n <= i {
            highest = max(highest, y);
            joined |= select(0u, y, y > 2u);
        }
    }
    let odd = subgroupBallot((x & 1u) != 0u);
    let result = subgroupAdd(x);
    let result_2 = subgroupExclusiveAdd(x);
    let result_3 = subgroupInclusiveMax_u32(x, gl_SubgroupInvocationID, gl_SubgroupSize);
    let result_4 = subgroupExclusiveMin_u32(x, gl_SubgroupInvocationID, gl_SubgroupSize);
    data.wrong[i][0] = vec4u(result, result_2, result_3, result_4) - vec4u(sum, before, highest, lowest);
    let result_5 = subgroupClusteredAdd_u32(x, gl_SubgroupInvocationID, gl_SubgroupSize, 2u);
    let result_6 = bool(subgroupXor(u32(x > 3u)));
    let result_7 = all_equal_u32(x);
    let result_8 = subgroupElect();
    data.wrong[i][1] = vec4u(result_5, u32(result_6), u32(result_7), u32(result_8)) - vec4u(x + data.given[i ^ 1u], u32(parity), u32(same), u32(lane == 0u));
    let result_9 = dot(countOneBits(odd & lanes_below(gl_SubgroupSize)), vec4u(1u));
    let result_10 = dot(countOneBits(odd & lanes_below(gl_SubgroupInvocationID)), vec4u(1u));
    let result_11 = ballot_bit(odd, gl_SubgroupInvocationID);
    data.wrong[i][2] = vec4u(result_9, result_10, u32(result_11), (lanes_below(gl_SubgroupInvocationID + 1u) ^ lanes_below(gl_SubgroupInvocationID)).x) - vec4u(odds, oddsBefore, x & 1u, 1u << (lane & 31u));
    let result_12 = ballot_lowest((lanes_below(gl_SubgroupSize) ^ lanes_below(gl_SubgroupInvocationID)) & lanes_below(gl_SubgroupSize));
    let result_13 = ballot_highest(lanes_below(gl_SubgroupInvocationID + 1u) & lanes_below(gl_SubgroupSize));
    data.wrong[i][3] = vec4u(result_12, result_13, gl_SubgroupID, gl_NumSubgroups) - vec4u(lane, lane, safe_quotient(i, gl_SubgroupSize), safe_quotient(7u, gl_SubgroupSize) + 1u);
    let result_14 = subgroupShuffleXor(x, 1u);
    let result_15 = quadSwapY(x);
    let result_16 = subgroupBroadcast(x, 2u);
    let result_17 = subgroupBroadcastFirst(x);
    data.wrong[i][4] = vec4u(result_14, result_15, result_16, result_17) - vec4u(data.given[i ^ 1u], data.given[i ^ 2u], select(0u, data.given[first + 2u], first + 2u < 8u), select(0u, data.given[first], first < 8u));
    if x > 2u {
        let result_18 = subgroupInclusiveOr_u32(x, gl_SubgroupInvocationID, gl_SubgroupSize);
        data.wrong[i][5].x = result_18 - joined;
    }
}

fn ballot_bit(ballot: vec4u, lane: u32) -> bool {
    return ((ballot[lane / 32u] >> (lane % 32u)) & 1u) != 0u;
}

fn subgroupInclusiveMax_u32(value: u32, own: u32, size: u32) -> u32 {
    let present = subgroupBallot(true);
    var total = 0u;
    for (var lane = 0u; lane < size; lane++) {
        let other = subgroupShuffle(value, lane);
        if lane <= own && ballot_bit(present, lane) {
            total = max(total, other);
        }
    }
    return total;
}

fn subgroupExclusiveMin_u32(value: u32, own: u32, size: u32) -> u32 {
    let present = subgroupBallot(true);
    var total = 0xffffffffu;
    for (var lane = 0u; lane < size; lane++) {
        let other = subgroupShuffle(value, lane);
        if lane < own && ballot_bit(present, lane) {
            total = min(total, other);
        }
    }
    return total;
}

fn subgroupClusteredAdd_u32(value: u32, own: u32, size: u32, cluster: u32) -> u32 {
    let present = subgroupBallot(true);
    var total = 0u;
    for (var lane = 0u; lane < size; lane++) {
        let other = subgroupShuffle(value, lane);
        if lane / cluster == own / cluster && ballot_bit(present, lane) {
            total += other;
        }
    }
    return total;
}

fn all_equal_u32(value: u32) -> bool {
    return subgroupAll(all(value == subgroupBroadcastFirst(value)));
}

fn lanes_below(n: u32) -> vec4u {
    let count = vec4u(clamp(vec4i(i32(n)) - vec4i(0, 32, 64, 96), vec4i(), vec4i(32)));
    return select((vec4u(1u) << count) - 1u, vec4u(0xffffffffu), count == vec4u(32u));
}

fn ballot_lowest(bits: vec4u) -> u32 {
    let each = select(vec4i(128), vec4i(firstTrailingBit(bits)) + vec4i(0, 32, 64, 96), bits != vec4u());
    return u32(min(min(each.x, each.y), min(each.z, each.w)));
}

fn ballot_highest(bits: vec4u) -> u32 {
    let each = select(vec4i(-1), vec4i(firstLeadingBit(bits)) + vec4i(0, 32, 64, 96), bits != vec4u());
    return u32(max(max(each.x, each.y), max(each.z, each.w)));
}

fn subgroupInclusiveOr_u32(value: u32, own: u32, size: u32) -> u32 {
    let present = subgroupBallot(true);
    var total = 0u;
    for (var lane = 0u; lane < size; lane++) {
        let other = subgroupShuffle(value, lane);
        if lane <= own && ballot_bit(present, lane) {
            total |= other;
        }
    }
    return total;
}

var<workgroup> subgroup_firsts: array<atomic<u32>, 1>;

fn subgroup_rank(index: u32) -> u32 {
    let first = subgroupMin(index);
    if index == first { atomicOr(&subgroup_firsts[first / 32u], 1u << (first % 32u)); }
    workgroupBarrier();
    var rank = countOneBits(atomicLoad(&subgroup_firsts[first / 32u]) & ((1u << (first % 32u)) - 1u));
    for (var i = 0u; i < first / 32u; i++) { rank += countOneBits(atomicLoad(&subgroup_firsts[i])); }
    return rank;
}
