struct Vertex {
    place: vec3f,
    uv: vec2f,
}

struct Push {
    gains: array<vec4u, 1>,
    turn: mat2x2f,
    on: u32,
}

struct Vertex_stored {
    place: array<f32, 3>,
    uv: array<f32, 2>,
}

struct Mesh {
    scale: f32,
    basis: array<array<f32, 3>, 3>,
    vertices: array<Vertex_stored>,
}

struct Corners {
    corners: array<vec4u, 3>,
}

struct Bin {
    count: atomic<u32>,
    items: array<vec4f>,
}

@group(0) @binding(1) var<uniform> push: Push;
@group(0) @binding(0) var<storage, read_write> mesh: Mesh;
@group(1) @binding(0) var<uniform> corners: Corners;
@group(1) @binding(1) var<storage, read_write> bins_0: Bin;
@group(1) @binding(2) var<storage, read_write> bins_1: Bin;
@group(1) @binding(3) var<storage, read_write> bins_2: Bin;

fn access_bins(which: u32) -> u32 {
    switch which {
        case 0u: {
            return atomicAdd(&bins_0.count, 1u);
        }
        case 1u: {
            return atomicAdd(&bins_1.count, 1u);
        }
        case 2u: {
            return atomicAdd(&bins_2.count, 1u);
        }
        default: {
            return 0u;
        }
    }
}

fn access_bins_2(which: u32, arg: u32) -> vec2f {
    switch which {
        case 0u: {
            return select(vec2f(), bins_0.items[arg].xz, arg < u32(i32(arrayLength(&bins_0.items))));
        }
        case 1u: {
            return select(vec2f(), bins_1.items[arg].xz, arg < u32(i32(arrayLength(&bins_1.items))));
        }
        case 2u: {
            return select(vec2f(), bins_2.items[arg].xz, arg < u32(i32(arrayLength(&bins_2.items))));
        }
        default: {
            return vec2f();
        }
    }
}

fn access_bins_3(which: u32, arg: u32, arg_2: f32) {
    switch which {
        case 0u: {
            if arg < u32(i32(arrayLength(&bins_0.items))) {
                bins_0.items[arg].x = arg_2;
            }
        }
        case 1u: {
            if arg < u32(i32(arrayLength(&bins_1.items))) {
                bins_1.items[arg].x = arg_2;
            }
        }
        case 2u: {
            if arg < u32(i32(arrayLength(&bins_2.items))) {
                bins_2.items[arg].x = arg_2;
            }
        }
        default: {}
    }
}

fn access_bins_4(which: u32, arg: u32, arg_2: f32) {
    switch which {
        case 0u: {
            if arg < u32(i32(arrayLength(&bins_0.items))) {
                bins_0.items[arg].z = arg_2;
            }
        }
        case 1u: {
            if arg < u32(i32(arrayLength(&bins_1.items))) {
                bins_1.items[arg].z = arg_2;
            }
        }
        case 2u: {
            if arg < u32(i32(arrayLength(&bins_2.items))) {
                bins_2.items[arg].z = arg_2;
            }
        }
        default: {}
    }
}

fn access_bins_5(which: u32) -> vec4f {
    switch which {
        case 0u: {
            return select(vec4f(), bins_0.items[2], 2u < u32(i32(arrayLength(&bins_0.items))));
        }
        case 1u: {
            return select(vec4f(), bins_1.items[2], 2u < u32(i32(arrayLength(&bins_1.items))));
        }
        case 2u: {
            return select(vec4f(), bins_2.items[2], 2u < u32(i32(arrayLength(&bins_2.items))));
        }
        default: {
            return vec4f();
        }
    }
}

fn access_bins_6(which: u32) -> i32 {
    switch which {
        case 0u: {
            return i32(arrayLength(&bins_0.items));
        }
        case 1u: {
            return i32(arrayLength(&bins_1.items));
        }
        case 2u: {
            return i32(arrayLength(&bins_2.items));
        }
        default: {
            return 0;
        }
    }
}

@compute @workgroup_size(1, 1, 1)
fn main() {
    let i = push.gains[0].x % 3u;
    var found: Vertex;
    if i < u32(i32(arrayLength(&mesh.vertices))) {
        found = load_mesh_vertices(i);
    }
    var v = found;
    v.place = load_mesh_basis() * v.place * mesh.scale + load_corners_corners(i & 1u);
    v.uv = push.turn * v.uv + bitcast<f32>(word_of_push_gains(u32(i) * 4u + 4u));
    if i < u32(i32(arrayLength(&mesh.vertices))) {
        store_mesh_vertices(i, v);
    }
    if 3u < u32(i32(arrayLength(&mesh.vertices))) {
        store_mesh_vertices_2(load_corners_extra());
    }
    mesh.basis[i][1] = select(-1.0, bitcast<f32>(push.gains[0].w), bool(push.on));
    let old = access_bins(i);
    let slot = old % 2u;
    let lanes = access_bins_2(i, slot) + v.uv;
    access_bins_3(i, slot, lanes.x);
    access_bins_4(i, slot, lanes.y);
    if 3u < u32(i32(arrayLength(&bins_0.items))) {
        bins_0.items[3] = access_bins_5(2u - i) + f32(access_bins_6(i));
    }
}

fn load_mesh_vertices(i0: u32) -> Vertex {
    var value: Vertex;
    value.place.x = mesh.vertices[i0].place[0];
    value.place.y = mesh.vertices[i0].place[1];
    value.place.z = mesh.vertices[i0].place[2];
    value.uv.x = mesh.vertices[i0].uv[0];
    value.uv.y = mesh.vertices[i0].uv[1];
    return value;
}

fn load_mesh_basis() -> mat3x3f {
    var value: mat3x3f;
    value[0].x = mesh.basis[0][0];
    value[0].y = mesh.basis[0][1];
    value[0].z = mesh.basis[0][2];
    value[1].x = mesh.basis[1][0];
    value[1].y = mesh.basis[1][1];
    value[1].z = mesh.basis[1][2];
    value[2].x = mesh.basis[2][0];
    value[2].y = mesh.basis[2][1];
    value[2].z = mesh.basis[2][2];
    return value;
}

fn word_of_corners_corners(offset: u32) -> u32 {
    return corners.corners[offset / 16u][offset / 4u % 4u];
}

fn load_corners_corners(i0: u32) -> vec3f {
    var value: vec3f;
    value.x = bitcast<f32>(word_of_corners_corners(u32(i0) * 12u + 4u));
    value.y = bitcast<f32>(word_of_corners_corners(u32(i0) * 12u + 8u));
    value.z = bitcast<f32>(word_of_corners_corners(u32(i0) * 12u + 12u));
    return value;
}

fn word_of_push_gains(offset: u32) -> u32 {
    return push.gains[offset / 16u][offset / 4u % 4u];
}

fn store_mesh_vertices(i0: u32, value: Vertex) {
    mesh.vertices[i0].place[0] = value.place.x;
    mesh.vertices[i0].place[1] = value.place.y;
    mesh.vertices[i0].place[2] = value.place.z;
    mesh.vertices[i0].uv[0] = value.uv.x;
    mesh.vertices[i0].uv[1] = value.uv.y;
}

fn load_corners_extra() -> Vertex {
    var value: Vertex;
    value.place.x = bitcast<f32>(corners.corners[1].w);
    value.place.y = bitcast<f32>(corners.corners[2].x);
    value.place.z = bitcast<f32>(corners.corners[2].y);
    value.uv.x = bitcast<f32>(corners.corners[2].z);
    value.uv.y = bitcast<f32>(corners.corners[2].w);
    return value;
}

fn store_mesh_vertices_2(value: Vertex) {
    mesh.vertices[3].place[0] = value.place.x;
    mesh.vertices[3].place[1] = value.place.y;
    mesh.vertices[3].place[2] = value.place.z;
    mesh.vertices[3].uv[0] = value.uv.x;
    mesh.vertices[3].uv[1] = value.uv.y;
}
