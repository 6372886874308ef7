#version 430
layout(local_size_x = 8, local_size_y = 8) in;

// A live cell is 1. A dead one fades towards 0.
buffer Cells { float cells[]; };
buffer Next { float next[]; };
layout(rgba8) writeonly uniform image2D picture;

uniform vec3 pointer; // x, y and whether it is pressed
uniform float density = 0.3;
uniform float afterglow = 0.9;

const int CELL = 4; // pixels

ivec2 boardSize() {
    return (imageSize(picture) + CELL - 1) / CELL;
}

// There is an invocation for each pixel, which is enough for any size of cell.
bool offBoard(ivec2 cell) {
    return any(greaterThanEqual(cell, boardSize()));
}

// The board's edges wrap around.
int indexOf(ivec2 cell) {
    ivec2 board = boardSize();
    cell = (cell + board) % board;
    return cell.y * board.x + cell.x;
}

float random(uint n) {
    n = (n ^ n >> 16) * 0x45d9f3bu;
    n = (n ^ n >> 16) * 0x45d9f3bu;
    return float(n >> 8) / 16777216.0;
}

void sow() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (offBoard(cell)) return;
    int i = indexOf(cell);
    cells[i] = random(uint(i)) < density ? 1.0 : 0.0;
}

void evolve() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (offBoard(cell)) return;
    int i = indexOf(cell);

    int around = 0; // the cell itself included
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            around += int(cells[indexOf(cell + ivec2(x, y))] == 1.0);
        }
    }
    bool alive = around == 3 || around == 4 && cells[i] == 1.0;

    if (pointer.z > 0.0 && distance(pointer.xy / CELL, cell) < 4.0) {
        alive = random(uint(i)) < 0.5;
    }
    next[i] = alive ? 1.0 : min(cells[i], 0.7) * afterglow;
}

void draw() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    float cell = cells[indexOf(pixel / CELL)];

    vec3 colour = mix(vec3(0.04, 0.05, 0.10), vec3(0.35, 0.3, 0.95), cell);
    if (cell == 1.0) {
        colour = vec3(0.5, 1.0, 0.85);
    }
    if (CELL > 2 && any(equal(pixel % CELL, ivec2(0)))) {
        colour *= 0.7;
    }
    imageStore(picture, pixel, vec4(colour, 1.0));
}
