uniform texture2D photo;
uniform sampler soft;
buffer B { vec4 x; };
void main() { x = texture(sampler2D(photo, soft), x.xy); }
// ---- after the pass
buffer B { vec4 x; };
uniform sampler2D photo_soft;

void main() {
    x = textureLod(photo_soft, x.xy, 0.0);
}
