package suites

import (
	"cmp"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
)

func ggml(t *testing.T) fs.FS {
	return os.DirFS(filepath.Join(folder(t, "TANDEM_GGML"), "src", "ggml-vulkan", "vulkan-shaders"))
}

func ggmlMacros(name string) (options []compute.CompileOption) {
	if name == "flash_attn_cm1" { // its defaults are no shape that it can run in
		options = append(options, compute.Constant("Br", 16), compute.Constant("Bc", 64), compute.Constant("row_split", 4), compute.Constant("D_split", 8))
	}
	for macro, value := range ggmlDefines(name) {
		options = append(options, compute.Define(macro, value))
	}
	return options
}

// ggmlDefines returns the macros of one variant of a shader. It is one with small types, where ggml builds such.
func ggmlDefines(name string) map[string]string {
	const (
		product = "FLOAT16=1 FLOAT_TYPE=float16_t FLOAT_TYPEV2=f16vec2 FLOAT_TYPEV4=f16vec4 FLOAT_TYPEV8=f16mat2x4 ACC_TYPE=float ACC_TYPEV2=vec2 ACC_TYPEV4=vec4 "
		vector  = " B_TYPE=float B_TYPEV2=vec2 B_TYPEV4=vec4"
		floats  = "A_TYPE=float B_TYPE=float "
	)
	in := func(list string) bool { return strings.Contains(" "+list+" ", " "+name+" ") }
	data := func(prefix string) string {
		return "DATA_A_" + strings.ToUpper(strings.TrimPrefix(name, prefix)) + "=1"
	}
	macros := floats
	switch {
	case strings.HasPrefix(name, "dequant_"):
		macros = data("dequant_") + " D_TYPE=float16_t"
	case in("mul_mat_vec_nc mul_mat_vec_p021"):
		macros = "A_TYPE=float16_t A_TYPEV4=f16vec4" + vector
	case in("mul_mat_split_k_reduce flash_attn_split_k_reduce flash_attn_mask_opt quantize_q8_1 fwht out_prod topk_moe"):
		return nil
	case strings.HasPrefix(name, "mul_mat_vec_"):
		macros = data("mul_mat_vec_") + vector
	case in("mul_mat_vec"):
		macros = "DATA_A_Q4_0=1" + vector
	case in("mul_mat_vecq"):
		macros = "DATA_A_Q4_0=1 ACC_TYPE=float"
	case in("mul_mmq"):
		macros = product + "DATA_A_Q4_0=1"
	case in("mul_mm mul_mm_cm2"):
		macros = product + "DATA_A_Q4_0=1 LOAD_VEC_A=8 LOAD_VEC_B=8 B_TYPE=f16mat2x4 B_TYPE_SCALAR=float16_t B_TYPEV4=f16vec4"
	case in("mul_mm_cm1"): // which is mul_mm.comp too
		macros = product + "COOPMAT=1 DATA_A_F16=1 LOAD_VEC_A=8 LOAD_VEC_B=8 B_TYPE=f16mat2x4 B_TYPE_SCALAR=float16_t"
	case in("flash_attn flash_attn_cm1 flash_attn_cm2"):
		macros = product + "FLOAT_TYPE_MAX=float16_t(65504.0) DATA_A_IQ4_NL=1 Q_TYPE=float D_TYPEV4=vec4"
	case in("get_rows"):
		macros = "DATA_A_F16=1 TEMP_TYPE=float B_TYPE=int D_TYPE=float16_t"
	case in("get_rows_quant copy_from_quant copy_to_quant"):
		macros = "DATA_A_Q4_0=1 TEMP_TYPE=float S_TYPE=float B_TYPE=int"
	case in("col2im_1d snake"):
		macros = "DATA_A_F32=1 A_TYPE=float"
	case in("copy_transpose copy_transpose_02"):
		macros = "A_TYPE=uint16_t D_TYPE=uint16_t"
	case in("concat"):
		macros = "A_TYPE=uint8_t B_TYPE=uint8_t D_TYPE=uint8_t"
	case in("add sub mul div add1 copy contig_copy unary log tri diag geglu reglu swiglu swiglu_oai geglu_erf geglu_quick"):
		macros = "A_TYPE=float16_t B_TYPE=float16_t D_TYPE=float16_t ADD_RMS=0"
		if in("unary") {
			macros += " OP=op_exp"
		}
	case in("count_equal count_experts repeat"):
		macros = "A_TYPE=int B_TYPE=int D_TYPE=int"
	case in("argmax"):
		macros += "D_TYPE=int"
	case in("get_rows_back"):
		macros += "B_TYPE=int"
	case in("im2col im2col_3d"):
		macros += "D_TYPE=float16_t D_SIZE=2 BDA=0"
	case in("conv2d_mm conv3d_mm"):
		macros += "A_TYPE=float16_t USE_COLLECTIVES=1 UNROLL="
	case in("gated_delta_net"):
		macros += "USE_SUBGROUP_ADD=1 USE_SUBGROUP_CLUSTERED=1"
	case in("conv2d_dw multi_add"):
		macros += "WHCN=1 ADD_RMS=0"
	case strings.HasPrefix(name, "rope_"):
		macros += "ROPE_D_TYPE=float16_t"
	}
	defines := map[string]string{}
	for word := range strings.FieldsSeq("D_TYPE=float FLOAT_TYPE=float FLOAT_TYPEV2=vec2 " + macros) {
		macro, value, _ := strings.Cut(word, "=")
		defines[macro] = value
	}
	return defines
}

// The two shaders with "_cm2" in their names need NVIDIA's second extension for matrices. Each of the others must make a kernel.
func TestGGMLMakesKernels(t *testing.T) {
	files := ggml(t)
	paths := expect.Must(fs.Glob(files, "*.comp"))
	if len(paths) == 0 {
		t.Fatal("there are no shaders under TANDEM_GGML")
	}
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for _, path := range paths {
			if name := strings.TrimSuffix(path, ".comp"); !strings.Contains(name, "_cm2") {
				t.Run(name, func(t *testing.T) {
					if info := dev.Info(); name == "flash_attn_cm1" && info.Type == compute.CPU && !info.Interprets && os.Getenv("TANDEM_LONG") == "" {
						t.Skip("a software driver is slow to compile its emulated matrices; set TANDEM_LONG")
					}
					k, err := dev.CompileFS(t.Context(), files, path, ggmlMacros(name)...)
					expect.OK(t, err)
					expect.OK(t, k.Close())
				})
			}
		}
	})
}

// ggmlRun is a launch of one of ggml's shaders. Its push constants are zero unless they are in push.
type ggmlRun struct {
	name   string
	groups [3]int
	push   compute.Args
	// What binding 0 holds: "float", or else quantised blocks. The results are "half", "float" or "int".
	input, output string
}

func ggmlRuns() (list []ggmlRun) {
	for name := range strings.FieldsSeq("q4_0 q4_1 q5_0 q5_1 q8_0 q2_k q3_k q4_k q5_k q6_k iq1_s iq2_xxs iq3_s iq4_nl iq4_xs mxfp4") {
		list = append(list, ggmlRun{"dequant_" + name, [3]int{2, 1, 1}, compute.Args{"nel": 4096, "M": 16, "K": 256}, "", "half"})
	}
	// Four rows of 1,024. ggml divides by a power of two with a multiplier of 1 and a shift, of which a word has three.
	rows := compute.Args{"ne": 4096, "param1": 1e-5}
	for _, side := range []string{"0", "1"} {
		for name, value := range map[string]int{"ne_0": 1024, "ne_1": 4, "ne_2": 1, "ne_3": 1, "nb_0": 1, "nb_1": 1024, "nb_2": 4096, "nb_3": 4096} {
			rows[strings.Replace(name, "_", side, 1)] = value
		}
		rows["ne"+side+"_Ls"] = 12 | 12<<8 | 10<<16
	}
	product := compute.Args{"ncols": 512, "stride_a": 512, "stride_b": 512, "stride_d": 8, "ne02": 1, "ne12": 1, "broadcast2": 1, "broadcast3": 1}
	return append(list,
		ggmlRun{"norm", [3]int{4, 1, 1}, rows, "float", "float"},
		ggmlRun{"soft_max", [3]int{5, 1, 1}, compute.Args{"KX": 100, "ne00": 100, "ne01": 5, "ne02": 1, "ne12": 1, "ne13": 1, "scale": 0.7, "nrows_x": 5}, "float", "float"},
		ggmlRun{"argsort", [3]int{1, 2, 1}, compute.Args{"ncols": 1000, "nrows": 2}, "float", "int"},
		ggmlRun{"mul_mat_vec", [3]int{8, 1, 1}, product, "", "float"},
		ggmlRun{"mul_mat_vec_q6_k", [3]int{8, 1, 1}, product, "", "float"},
	)
}

// results gives the shader random data, and returns the numbers in the one buffer that it writes.
func (r ggmlRun) results(t *testing.T, dev *compute.Device) (numbers []float64) {
	k, err := dev.CompileFS(t.Context(), ggml(t), r.name+".comp", ggmlMacros(r.name)...)
	expect.OK(t, err)
	defer k.Close()
	const words = 1 << 13
	args, random := compute.Args{}, rand.New(rand.NewPCG(1, 2))
	var out *compute.Buffer[uint32]
	for _, block := range k.Program().Resources {
		if block.Kind.IsUniform() {
			for _, m := range block.Layout.Members {
				args[m.Name] = cmp.Or[any](r.push[m.Name], 0)
			}
			continue
		}
		if !block.Used || args[block.Address()] != nil {
			continue
		}
		data := make([]uint32, words)
		for i := range data {
			if block.Binding == 0 && r.input == "" {
				data[i] = random.Uint32() &^ 0x50005000 // any half in a block is finite and below 1
			} else if !block.Written {
				data[i] = math.Float32bits(float32(random.NormFloat64()))
			}
		}
		buffer := expect.Must(compute.Upload(dev, data))
		defer buffer.Close()
		if args[block.Address()] = expect.Must(compute.Reinterpret[byte](buffer)); block.Written {
			out = buffer
		}
	}
	expect.OK(t, k.RunGroups(r.groups[0], r.groups[1], r.groups[2], args))
	for _, word := range expect.Must(out.Download(t.Context())) {
		switch r.output {
		case "half":
			numbers = append(numbers, float64(compute.Half(word).Float32()), float64(compute.Half(word>>16).Float32()))
		case "float":
			numbers = append(numbers, float64(math.Float32frombits(word)))
		default:
			numbers = append(numbers, float64(word))
		}
	}
	return numbers
}

func TestGGMLAgreesWithTheCPUDevice(t *testing.T) {
	ggml(t)
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for _, r := range ggmlRuns() {
			t.Run(r.name, func(t *testing.T) {
				want, got := r.results(t, backends.Shared(t, "cpu")), r.results(t, dev)
				// A device may fuse or reorder the float arithmetic, which can change the last bit of a half.
				slack, distinct := map[string]float64{"half": 0x1p-10, "float": 1e-4}[r.output], map[uint64]bool{}
				for i, x := range want {
					if distinct[math.Float64bits(x)] = true; got[i] != x && !(math.IsNaN(x) && math.IsNaN(got[i])) && !(math.Abs(got[i]-x) <= slack*(math.Abs(x)+0x1p-7)) {
						t.Fatalf("result %d is %v, want %v", i, got[i], x)
					}
				}
				if len(distinct) < 8 {
					t.Errorf("the results have only %d values", len(distinct))
				}
			})
		}
	})
}
