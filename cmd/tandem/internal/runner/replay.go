package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/capture"
)

// ShaderOf returns the shader of a job that replays a capture.
func ShaderOf(name string, c *capture.Capture) Shader {
	return Shader{Name: name, Text: string(c.Kernel), Grid: compute.Count(int(c.Count[0]), int(c.Count[1]), int(c.Count[2]))}
}

// resolveCapture makes a variable of each captured buffer and image, and finds the outputs among them.
func (r *Runner) resolveCapture() error {
	st := r.stages[0]
	launch, err := r.Capture.Fit(st.kernel.Program())
	if err != nil {
		return fmt.Errorf("%s: %w", st.Name, err)
	}
	for i, a := range launch.Bound {
		if res := &launch.Program.Resources[i]; a != nil && (a.Buffer != 0 || a.Levels > 0) {
			v := &variable{name: cmp.Or(res.Instance, res.Name), resource: res, written: res.Written, size: len(a.Before), image: ImageShape{Size: a.Size}}
			v.image.Format, _ = a.Format.Info()
			r.variables, st.bound[res] = append(r.variables, v), argument{v.name, v}
		}
	}
	captured := len(r.variables)
	each(&err, r.Outputs, func(out Given[File]) error {
		if err := r.addOutput(out); err != nil || len(r.variables) == captured {
			return err
		}
		return out.errorf("the capture does not hold that, as the shader does not use it")
	})
	if err = cmp.Or(err, r.viewer.resolve()); err != nil {
		return err
	}
	if len(r.variables) > captured {
		return r.Show.errorf("the capture does not hold that, as the shader does not use it")
	}
	return r.viewer.prepare()
}

// restore is load for a capture.
func (s *session) restore(ctx context.Context) error {
	restored, err := s.device.Restore(ctx, s.job.Capture)
	if err != nil {
		return err
	}
	s.calls = []*compute.Call{restored.Call}
	for _, v := range s.job.variables {
		for i, resources := 0, restored.Kernel.Program().Resources; i < len(resources); i++ {
			if capture.Name(&resources[i]) == capture.Name(v.resource) {
				buffer, _ := restored.Memory[i].(*compute.Buffer[byte])
				image, _ := restored.Memory[i].(*compute.Image)
				s.memory[v] = memory{buffer, image}
			}
		}
	}
	return nil
}

// compareCapture checks each session's results against the captured ones.
func (r *Runner) compareCapture(ctx context.Context) error {
	var differences []error
	for _, s := range r.sessions {
		launch, err := r.Capture.Fit(s.kernels[0].Program())
		if err != nil {
			return err
		}
		now, err := s.calls[0].Snapshot(ctx, compute.Count(0, 0, 0))
		if err != nil {
			return err
		}
		replayed, err := now.Fit(launch.Program)
		if err != nil {
			return err
		}
		for i, a := range replayed.Bound {
			if a == nil {
				continue
			}
			if d := launch.Compare(i, a.Before, r.Tolerance); d.Count > 0 {
				differences = append(differences, fmt.Errorf("  %s differs in %d of its values, first in %s: %s in the capture, %s on %s",
					d.Name, d.Count, d.Element, d.Captured, d.Replayed, s))
			}
		}
	}
	if differences == nil {
		return nil
	}
	return fmt.Errorf("the replay differs from what %s gave:\n%w\n%w", r.Capture.Device, errors.Join(differences...), Investigate{})
}
