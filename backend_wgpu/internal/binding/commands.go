package binding

import "math"

// A command is one word, with the operation in its low byte and the number of
// argument words above that, followed by the arguments. A 64-bit argument
// takes two words, the low one first. native/replay.c and browser/replay.js
// number the operations in this order.
const (
	opBuffer = iota
	opTexture
	opView
	opSampler
	opQueries
	opLayout
	opGroup
	opRelease
	opWrite
	opMap
	opUnmap
	opFence
	opSubmit
	opBeginPass
	opEndPass
	opSetPipeline
	opSetGroup
	opDispatch
	opDispatchIndirect
	opCopy
	opClear
	opCopyToTexture
	opCopyFromTexture
	opCopyTexture
	opResolve
)

// Commands is a list of WebGPU calls. Encoder calls go to one command encoder,
// which Submit finishes. The list opens and closes compute passes as needed,
// and leaves out state that the pass already has. The zero value is empty.
type Commands struct {
	words    []uint32
	encoding bool // there are encoder calls since the last Submit
	inPass   bool
	pipeline ID
	group    ID

	Closing *Closing // may be nil
}

// Closing is a dispatch of one group with which every pass ends.
type Closing struct {
	Pipeline, Group ID
	Count           uint32 // goes up with each
}

// Words returns the encoded list.
func (c *Commands) Words() []uint32 { return c.words }

// Reset empties the list and keeps its memory.
func (c *Commands) Reset() { *c = Commands{words: c.words[:0], Closing: c.Closing} }

func (c *Commands) put(op int, args ...uint32) {
	c.begin(op, len(args))
	c.words = append(c.words, args...)
}

func (c *Commands) begin(op, args int) { c.words = append(c.words, uint32(op|args<<8)) }

func lo(v int64) uint32 { return uint32(v) }
func hi(v int64) uint32 { return uint32(v >> 32) }

func flag(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// NewBuffer creates a zeroed buffer.
func (c *Commands) NewBuffer(id ID, usage BufferUsage, size int64) {
	c.put(opBuffer, uint32(id), uint32(usage), lo(size), hi(size))
}

// NewTexture creates a zeroed texture.
func (c *Commands) NewTexture(id ID, t Texture) {
	c.put(opTexture, uint32(id), uint32(t.Usage), uint32(t.Dimension), uint32(t.Format),
		uint32(t.Size[0]), uint32(t.Size[1]), uint32(t.Size[2]), uint32(t.Levels))
}

// NewView creates a texture view.
func (c *Commands) NewView(id ID, v View) {
	c.put(opView, uint32(id), uint32(v.Texture), uint32(v.Dimension),
		uint32(v.BaseLevel), uint32(v.Levels), uint32(v.BaseLayer), uint32(v.Layers))
}

// NewSampler creates a sampler.
func (c *Commands) NewSampler(id ID, s Sampler) {
	c.put(opSampler, uint32(id), uint32(s.Address[0]), uint32(s.Address[1]), uint32(s.Address[2]),
		flag(s.MagLinear), flag(s.MinLinear), flag(s.MipLinear),
		math.Float32bits(s.MinLOD), math.Float32bits(s.MaxLOD))
}

// NewQueries creates a set of timestamp queries.
func (c *Commands) NewQueries(id ID, count int) { c.put(opQueries, uint32(id), uint32(count)) }

// NewLayout creates a bind-group layout.
func (c *Commands) NewLayout(id ID, slots []Slot) {
	c.begin(opLayout, 1+6*len(slots))
	c.words = append(c.words, uint32(id))
	for _, s := range slots {
		c.words = append(c.words, s.Binding, uint32(s.Kind), s.Type, flag(s.Dynamic), uint32(s.Dimension), uint32(s.Format))
	}
}

// NewGroup creates a bind group.
func (c *Commands) NewGroup(id, layout ID, entries []Entry) {
	c.begin(opGroup, 2+6*len(entries))
	c.words = append(c.words, uint32(id), uint32(layout))
	for _, e := range entries {
		c.words = append(c.words, e.Binding, uint32(e.Object), lo(e.Offset), hi(e.Offset), lo(e.Size), hi(e.Size))
	}
}

// Release frees an object once the submitted work that uses it has finished.
// No later command, and no command that is not yet submitted, may use it.
func (c *Commands) Release(id ID) { c.put(opRelease, uint32(id)) }

// Write queues a copy of the first size bytes of Run's data into a buffer. It
// takes effect before the commands that are not yet submitted.
func (c *Commands) Write(buffer ID, offset int64, size int) {
	c.put(opWrite, uint32(buffer), lo(offset), hi(offset), uint32(size))
}

// Map starts to map the first size bytes of a buffer, for MapRead or MapWrite.
func (c *Commands) Map(buffer ID, mode BufferUsage, size int) {
	c.put(opMap, uint32(buffer), uint32(mode), uint32(size))
}

// Unmap gives a mapped buffer back to the GPU.
func (c *Commands) Unmap(buffer ID) { c.put(opUnmap, uint32(buffer)) }

// Fence makes the list's result wait for all the work submitted so far.
func (c *Commands) Fence() { c.put(opFence) }

// Submit hands the encoder calls made so far, if any, to the queue.
func (c *Commands) Submit() {
	if c.encoding {
		c.EndPass()
		c.put(opSubmit)
		c.encoding = false
	}
}

// BeginTimedPass starts a pass whose start and end are written to queries
// first and first+1.
func (c *Commands) BeginTimedPass(queries ID, first int) {
	c.EndPass()
	c.put(opBeginPass, uint32(queries), uint32(first))
	c.encoding, c.inPass = true, true
}

// EndPass ends the current compute pass, if there is one.
func (c *Commands) EndPass() {
	if c.inPass {
		if last := c.Closing; last != nil {
			c.words = append(c.words, opSetPipeline|1<<8, uint32(last.Pipeline), opSetGroup|1<<8, uint32(last.Group), opDispatch|3<<8, 1, 1, 1)
			last.Count++
		}
		c.put(opEndPass)
		c.inPass, c.pipeline, c.group = false, 0, 0
	}
}

// SetPipeline chooses the pipeline of the next dispatches, starting a pass if needed.
func (c *Commands) SetPipeline(pipeline ID) {
	if !c.inPass {
		c.BeginTimedPass(0, 0)
	}
	if c.pipeline != pipeline {
		c.put(opSetPipeline, uint32(pipeline))
		c.pipeline = pipeline
	}
}

// SetGroup binds group 0, with its dynamic offsets in order of binding number.
func (c *Commands) SetGroup(group ID, offsets []uint32) {
	if c.group == group && len(offsets) == 0 {
		return
	}
	c.group = group
	c.words = append(c.words, uint32(opSetGroup|(1+len(offsets))<<8), uint32(group))
	for _, offset := range offsets { //nolint:staticcheck // for so few, a loop is quicker than the call of memmove
		c.words = append(c.words, offset)
	}
}

// Dispatch launches workgroups.
func (c *Commands) Dispatch(groups [3]uint32) {
	c.words = append(c.words, opDispatch|3<<8, groups[0], groups[1], groups[2])
}

// DispatchIndirect launches the workgroups counted by three words of a buffer.
func (c *Commands) DispatchIndirect(buffer ID, offset int64) {
	c.put(opDispatchIndirect, uint32(buffer), lo(offset), hi(offset))
}

// transfer starts a command that goes to the encoder outside any pass.
func (c *Commands) transfer(op, args int) {
	c.EndPass()
	c.encoding = true
	c.begin(op, args)
}

func (c *Commands) place(buffer ID, offset int64) {
	c.words = append(c.words, uint32(buffer), lo(offset), hi(offset))
}

func (c *Commands) triple(v [3]int) {
	c.words = append(c.words, uint32(v[0]), uint32(v[1]), uint32(v[2]))
}

func (c *Commands) texels(t Texels) {
	c.words = append(c.words, uint32(t.Texture), uint32(t.Level))
	c.triple(t.Origin)
}

// Copy copies between two different buffers. Offsets and size are multiples of 4.
func (c *Commands) Copy(dst ID, dstOffset int64, src ID, srcOffset, size int64) {
	c.transfer(opCopy, 8)
	c.place(dst, dstOffset)
	c.place(src, srcOffset)
	c.words = append(c.words, lo(size), hi(size))
}

// Clear zeroes a range of a buffer that is not empty.
func (c *Commands) Clear(buffer ID, offset, size int64) {
	c.transfer(opClear, 5)
	c.place(buffer, offset)
	c.words = append(c.words, lo(size), hi(size))
}

// CopyToTexture copies rows of a buffer into a region of a texture.
func (c *Commands) CopyToTexture(t Texels, r Rows, size [3]int) { c.rows(opCopyToTexture, t, r, size) }

// CopyFromTexture copies a region of a texture into rows of a buffer.
func (c *Commands) CopyFromTexture(t Texels, r Rows, size [3]int) {
	c.rows(opCopyFromTexture, t, r, size)
}

func (c *Commands) rows(op int, t Texels, r Rows, size [3]int) {
	c.transfer(op, 13)
	c.texels(t)
	c.place(r.Buffer, r.Offset)
	c.words = append(c.words, uint32(r.Stride), uint32(r.Height))
	c.triple(size)
}

// CopyTexture copies a region between textures of one format.
func (c *Commands) CopyTexture(dst, src Texels, size [3]int) {
	c.transfer(opCopyTexture, 13)
	c.texels(dst)
	c.texels(src)
	c.triple(size)
}

// Resolve writes the first count queries to the start of a buffer, 8 bytes each.
func (c *Commands) Resolve(dst, queries ID, count int) {
	c.transfer(opResolve, 3)
	c.words = append(c.words, uint32(dst), uint32(queries), uint32(count))
}
