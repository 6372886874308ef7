//go:build linux && cgo

package hardware

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stddef.h>

typedef struct {
	char name[96];
	unsigned clock;
	unsigned long long memory[3]; // total, free, used
	int ecc, ecc_status;
} nvml_card;

// Every NVML function returns 0 on success, and else leaves its results alone.
static unsigned nvml_cards(nvml_card *cards, unsigned most) {
	void *lib = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
	if (lib == NULL) return 0;
	int (*init)(void) = dlsym(lib, "nvmlInit_v2");
	int (*shutdown)(void) = dlsym(lib, "nvmlShutdown");
	int (*handle)(unsigned, void **) = dlsym(lib, "nvmlDeviceGetHandleByIndex_v2");
	int (*name)(void *, char *, unsigned) = dlsym(lib, "nvmlDeviceGetName");
	int (*clock)(void *, int, unsigned *) = dlsym(lib, "nvmlDeviceGetMaxClockInfo");
	int (*memory)(void *, void *) = dlsym(lib, "nvmlDeviceGetMemoryInfo");
	int (*ecc)(void *, int *, int *) = dlsym(lib, "nvmlDeviceGetEccMode");
	if (!init || !shutdown || !handle || !name || !clock || !memory || !ecc || init() != 0) return 0;
	enum { NVML_CLOCK_SM = 1 };
	unsigned n = 0;
	for (void *device; n < most && handle(n, &device) == 0; n++) {
		int pending;
		name(device, cards[n].name, sizeof cards[n].name);
		clock(device, NVML_CLOCK_SM, &cards[n].clock);
		memory(device, cards[n].memory);
		cards[n].ecc_status = ecc(device, &cards[n].ecc, &pending);
	}
	shutdown();
	return n;
}
*/
import "C"

import (
	"sync"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// managedCards asks NVML, the library behind nvidia-smi, once: it is slow to start.
var managedCards = sync.OnceValue(func() (cards []card) {
	const notSupported = 3 // NVML_ERROR_NOT_SUPPORTED: the card has no ECC
	raw := make([]C.nvml_card, 64)
	for i := range C.nvml_cards(&raw[0], C.unsigned(len(raw))) {
		r := &raw[i]
		c := card{name: C.GoString(&r.name[0]), clockMHz: int(r.clock), memory: int64(r.memory[0])}
		if r.ecc_status == 0 || r.ecc_status == notSupported {
			c.ecc = driver.Known(r.ecc != 0)
		}
		cards = append(cards, c)
	}
	return cards
})
