#version 450
layout(local_size_x = 1) in;

void main() {
	int i; bvec2 b;
	break; // ERROR "break" outside any loop or switch
	switch (i) { case 0: continue; } // ERROR "continue" outside any loop
	discard; // ERROR "discard" use return
	case 1: // ERROR "case" directly inside a switch
	switch (1.0) { default: break; } // ERROR "1.0" must be an integer
	switch (i) { case i: break; } // ERROR "i:" constant expression
	switch (i) { case 1: case 2 - 1: break; } // ERROR "case 2" same label
	switch (int64_t(i)) { case 0x100000000l: break; } // ERROR "case 0x" compare with if
	switch (i) { default: default : break; } // ERROR "default :" same label
	switch (i) { i++; case 1: break; } // ERROR "{" before its first case
	while (b) {} // ERROR "b)" any() or all()
	for (; i; ) {} // ERROR "i;" must be a bool
	shared float s; // ERROR "shared" top level
	const int k; // ERROR "k" has no value
	void v; // ERROR "v;" cannot be void
	sampler2D t; // ERROR "t;" must be a uniform
}
