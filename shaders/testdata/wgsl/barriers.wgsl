struct Data {
    rounds: u32,
    mode: u32,
    data: array<u32, 8>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;
@group(0) @binding(1) var<uniform> tiles: u32;

var<workgroup> ring: array<u32, 8>;
var<workgroup> ballot: u32;

fn any_invocation(says: bool) -> bool {
    if says {
        ballot = u32(true);
    }
    let some = bool(workgroupUniformLoad(&ballot));
    if says {
        ballot = u32(false);
    }
    workgroupBarrier();
    return some;
}

fn passOn(value_in: u32, live: bool, gl_LocalInvocationIndex: u32) -> u32 {
    var value = value_in;
    var lane: u32;
    if live {
        lane = gl_LocalInvocationIndex;
        ring[lane] = value;
    }
    workgroupBarrier();
    if live {
        value = ring[(lane + 1u) % 6u];
    }
    workgroupBarrier();
    if live {
        return value;
    }
    return 0u;
}

@compute @workgroup_size(8, 1, 1)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    var live = true;
    let lane = gl_LocalInvocationIndex;
    var held = data.data[lane];
    if lane >= 6u {
        live = false;
    }
    let some_live = any_invocation(live);
    if some_live {
        for (var tile = 0u; tile <= tiles; tile++) {
            let passOn_result = passOn(held + tile, live, gl_LocalInvocationIndex);
            if live {
                held += passOn_result;
            }
        }
    }
    var left = false;
    for (var round_ = 0u; ; ) {
        if live {
            if round_ > data.rounds {
                left = true;
                live = false;
            }
        }
        let some_live_2 = any_invocation(live);
        if !some_live_2 {
            break;
        }
        var skipped = false;
        if round_ == 1u {
            if live {
                skipped = true;
                live = false;
            }
        }
        let passOn_result = passOn(held, live, gl_LocalInvocationIndex);
        if live {
            held = passOn_result * 3u;
        }
        live = live || skipped;
        round_++;
    }
    live = live || left;
    var others = false;
    if live {
        others = data.mode <= 3u;
        live = !others;
    }
    let passOn_result = passOn(held, live, gl_LocalInvocationIndex);
    if live {
        held ^= passOn_result;
    }
    let done = live;
    live = others;
    let passOn_result_2 = passOn(lane, live, gl_LocalInvocationIndex);
    if live {
        held -= passOn_result_2;
    }
    live = live || done;
    if live {
        data.data[lane] = held;
    }
}
