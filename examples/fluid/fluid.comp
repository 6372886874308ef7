#version 430
layout(local_size_x = 64) in;

// Particles push on each other as in Clavet, Beaudoin and Poulin's double density relaxation.
// The unit of length is how far they reach, which is also the side of a cell, and that of time is a step.
const float REST_DENSITY = 2.6, STIFFNESS = 0.01, VISCOSITY = 0.015, TOP_SPEED = 0.4;

struct Particle {
    vec2 position;
    vec2 velocity;
};

buffer Particles { Particle particles[]; };
buffer Sorted { Particle sorted[]; };  // the same, cell by cell
buffer Starts { uint starts[]; };      // each cell's count, and after the scan its first place in sorted
buffer Ranks { uint ranks[]; };        // each particle's place in its cell
buffer Densities { vec2 densities[]; }; // of each of sorted: the usual one, and one that only close neighbours raise

uniform ivec2 cells;
uniform float gravity;
uniform vec2 pointer;
uniform float pull;

uint cellAt(ivec2 cell) { return uint(cell.y * cells.x + cell.x); }

// move takes a step, and counts the particles in each cell.
void move() {
    uint i = gl_GlobalInvocationID.x;
    Particle p = particles[i];
    vec2 tank = vec2(cells), toPointer = pointer - p.position;
    float reach = 0.25 * tank.y;
    if (length(toPointer) < reach) p.velocity += pull * 6.0 * gravity * toPointer / reach - abs(pull) * 0.01 * p.velocity;
    p.velocity.y -= gravity;
    p.velocity += 0.3 * (clamp(p.position, vec2(0.5), tank - 0.5) - p.position); // The walls are springs.
    p.velocity *= TOP_SPEED / max(length(p.velocity), TOP_SPEED);
    p.position = clamp(p.position + p.velocity, vec2(0), tank - 0.01);
    particles[i] = p;
    ranks[i] = atomicAdd(starts[cellAt(ivec2(p.position))], 1u);
}

void sort() {
    uint i = gl_GlobalInvocationID.x;
    sorted[starts[cellAt(ivec2(particles[i].position))] + ranks[i]] = particles[i];
}

// All neighbours are in the nine cells around a particle. The three of a row are one run of sorted.
uvec2 neighbours(vec2 position, int row) {
    ivec2 cell = ivec2(position) + ivec2(0, row);
    if (cell.y < 0 || cell.y >= cells.y) return uvec2(0);
    return uvec2(starts[cellAt(ivec2(max(cell.x - 1, 0), cell.y))], starts[cellAt(ivec2(min(cell.x + 2, cells.x), cell.y))]);
}

void weigh() {
    uint i = gl_GlobalInvocationID.x;
    vec2 position = sorted[i].position, density = vec2(0);
    for (int row = -1; row <= 1; row++) {
        uvec2 run = neighbours(position, row);
        for (uint j = run.x; j < run.y; j++) {
            float near = j == i ? 0.0 : max(1.0 - distance(position, sorted[j].position), 0.0);
            density += near * near * vec2(1, near);
        }
    }
    densities[i] = density;
}

// push applies pressure and viscosity. It leaves the particles sorted, so neighbours stay close in memory.
void push() {
    uint i = gl_GlobalInvocationID.x;
    Particle p = sorted[i];
    vec2 change = vec2(0);
    for (int row = -1; row <= 1; row++) {
        uvec2 run = neighbours(p.position, row);
        for (uint j = run.x; j < run.y; j++) {
            vec2 away = p.position - sorted[j].position;
            float apart = length(away), near = 1.0 - apart;
            if (near <= 0.0 || apart == 0.0) continue;
            vec2 pressure = STIFFNESS * (densities[i] + densities[j] - vec2(2.0 * REST_DENSITY, 0));
            change += near * ((pressure.x + near * pressure.y) * away / apart + VISCOSITY * (sorted[j].velocity - p.velocity));
        }
    }
    particles[i] = Particle(p.position, p.velocity + change);
}
