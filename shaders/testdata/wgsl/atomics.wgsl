struct Cell {
    hits: u32,
    weight: f32,
    range: vec2i,
}

struct Cell_stored {
    hits: atomic<u32>,
    weight: f32,
    range: vec2i,
}

struct Cells {
    spare: Cell,
    cells: array<Cell_stored, 4>,
    lock: atomic<i32>,
    taken: array<atomic<u32>>,
}

struct Mail {
    letters: array<array<atomic<u32>, 4>, 4>,
    sent: array<atomic<u32>, 4>,
    untouched: vec4f,
}

struct Counters {
    @size(8) tickets: atomic<u32>,
    counters: array<atomic<u32>, 2>,
}

struct Cell_stored_2 {
    hits: atomic<u32>,
    weight: f32,
    range: array<atomic<i32>, 2>,
}

@group(0) @binding(0) var<storage, read_write> cells: Cells;
@group(0) @binding(1) var<storage, read_write> mail: Mail;
@group(0) @binding(2) var<storage, read_write> counters: Counters;

var<workgroup> total: Cell_stored_2;
var<workgroup> bits: array<atomic<u32>, 2>;

fn count(counter_index: u32) {
    atomicAdd(&counters.counters[counter_index], 5u);
}

@compute @workgroup_size(4, 1, 1)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    let lane = gl_LocalInvocationIndex;
    if lane == 0u {
        store_total(Cell(0u, 0.5, vec2i(100, -100)));
        store_bits(array<u32, 2>(0u, 0xffffffffu));
    }
    let mine = load_cells_cells(lane);
    atomicStore(&cells.cells[lane].hits, atomicLoad(&cells.cells[lane].hits) + 2u);
    storageBarrier();
    workgroupBarrier();
    atomicAdd(&total.hits, mine.hits);
    atomicMin(&total.range[0], mine.range.x);
    atomicMax(&total.range[1], mine.range.y);
    atomicOr(&bits[0], 1u << lane);
    atomicAnd(&bits[1], ~(2u << lane));
    atomicXor(&cells.cells[lane].hits, 8u);
    let old = compSwap_cells_lock(atomicLoad(&cells.lock), -3);
    if old == -9 {
        if 2u < u32(i32(arrayLength(&cells.taken))) {
            atomicExchange(&cells.taken[2], 1u);
        }
    }
    atomicAdd(&counters.tickets, 1u);
    count(lane & 1u);
    store_mail_letters(lane, load_mail_letters(lane).wzyx + mail.untouched);
    atomicStore(&mail.sent[lane], u32(!bool(atomicLoad(&mail.sent[lane]))));
    storageBarrier();
    workgroupBarrier();
    if lane == 0u {
        cells.spare = load_total();
        atomicStore(&cells.taken[0], atomicLoad(&bits[0]) + atomicLoad(&bits[1]));
        let old_2 = atomicSub(&counters.tickets, 1u) - 1u;
        let old_3 = atomicLoad(&counters.counters[1]);
        if 1u < u32(i32(arrayLength(&cells.taken))) {
            atomicStore(&cells.taken[1], old_2 + old_3);
        }
    }
}

fn store_total(value: Cell) {
    atomicStore(&total.hits, value.hits);
    total.weight = value.weight;
    atomicStore(&total.range[0], value.range.x);
    atomicStore(&total.range[1], value.range.y);
}

fn store_bits(value: array<u32, 2>) {
    atomicStore(&bits[0], value[0]);
    atomicStore(&bits[1], value[1]);
}

fn load_cells_cells(i0: u32) -> Cell {
    var value: Cell;
    value.hits = atomicLoad(&cells.cells[i0].hits);
    value.weight = cells.cells[i0].weight;
    value.range = cells.cells[i0].range;
    return value;
}

fn compSwap_cells_lock(expected: i32, value: i32) -> i32 {
    var seen = atomicCompareExchangeWeak(&cells.lock, expected, value);
    while !seen.exchanged && seen.old_value == expected {
        seen = atomicCompareExchangeWeak(&cells.lock, expected, value);
    }
    return seen.old_value;
}

fn load_mail_letters(i0: u32) -> vec4f {
    var value: vec4f;
    value.x = bitcast<f32>(atomicLoad(&mail.letters[i0][0]));
    value.y = bitcast<f32>(atomicLoad(&mail.letters[i0][1]));
    value.z = bitcast<f32>(atomicLoad(&mail.letters[i0][2]));
    value.w = bitcast<f32>(atomicLoad(&mail.letters[i0][3]));
    return value;
}

fn store_mail_letters(i0: u32, value: vec4f) {
    atomicStore(&mail.letters[i0][0], bitcast<u32>(value.x));
    atomicStore(&mail.letters[i0][1], bitcast<u32>(value.y));
    atomicStore(&mail.letters[i0][2], bitcast<u32>(value.z));
    atomicStore(&mail.letters[i0][3], bitcast<u32>(value.w));
}

fn load_total() -> Cell {
    var value: Cell;
    value.hits = atomicLoad(&total.hits);
    value.weight = total.weight;
    value.range.x = atomicLoad(&total.range[0]);
    value.range.y = atomicLoad(&total.range[1]);
    return value;
}
