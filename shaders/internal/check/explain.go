package check

import (
	"github.com/tandem-gpu/tandem/shaders/diag"
	pp "github.com/tandem-gpu/tandem/shaders/internal/preprocess"
)

// explainFailure looks for one cause behind the errors in r: that the source is
// not a compute shader at all, or needs an extension that is not supported.
func explainFailure(source pp.Result, metUnknown bool, r *diag.Reporter) {
	if what, pos := identify(source.Tokens); what != "" {
		r.Errors = nil
		r.Errorf(pos, "this is %s; Tandem runs GLSL compute shaders, which declare layout(local_size_x = N) in;", what)
		return
	}
	if !metUnknown {
		return
	}
	errors := r.Errors
	r.Errors = nil
	for _, e := range source.Extensions {
		if known, ok := extensions()[e.Name]; ok && !known.supported && e.Behavior != "disable" {
			r.Errorf(e.Pos, "extension %s is not supported, which may be the cause of the errors below; rewrite the code that uses it", e.Name)
		}
	}
	r.Errors = append(r.Errors, errors...)
}

// identify names the kind of program that the tokens are, unless it may be a compute shader.
func identify(tokens []pp.Token) (what string, pos diag.Pos) {
	const fragment = "a fragment shader"
	depth := 0
	for i, t := range tokens {
		switch t.Kind {
		case pp.LParen, pp.LBrace:
			depth++
		case pp.RParen, pp.RBrace:
			depth--
		}
		found := ""
		switch t.Text {
		case "local_size_x", "local_size_y", "local_size_z", "local_size_x_id", "gl_GlobalInvocationID", "gl_LocalInvocationID":
			return "", 0
		case "numthreads", "SV_DispatchThreadID", "RWStructuredBuffer", "cbuffer":
			return "HLSL", t.Pos
		case "__kernel", "get_global_id":
			return "OpenCL C", t.Pos
		case "__global__":
			return "CUDA", t.Pos
		case "fn":
			if depth == 0 && i+2 < len(tokens) && tokens[i+1].Kind == pp.Ident && tokens[i+2].Kind == pp.LParen {
				return "WGSL", t.Pos
			}
		case "discard", "mainImage":
			found = fragment
		case "out", "varying": // every stage but the last has a name of its own as well
			if depth == 0 {
				found = fragment
			}
		default:
			if stage := stageOfName(t.Text); stage != "" {
				found = "a " + stage + " shader"
			}
		}
		if found != "" && (what == "" || what == fragment && found != fragment || what == "a vertex shader" && t.Text == "EmitVertex") {
			what, pos = found, t.Pos
		}
	}
	return what, pos
}

// stageOfName returns the graphics stage that a built-in name belongs to, or "".
func stageOfName(name string) string {
	switch name {
	case "gl_FragCoord", "gl_FragColor", "gl_FragData", "gl_FragDepth", "gl_FrontFacing", "gl_PointCoord":
		return "fragment"
	case "gl_Position", "gl_PointSize", "gl_VertexID", "gl_VertexIndex", "gl_InstanceID", "gl_InstanceIndex":
		return "vertex"
	case "EmitVertex":
		return "geometry"
	case "gl_TessCoord", "gl_TessLevelOuter", "gl_TessLevelInner":
		return "tessellation"
	}
	return ""
}
