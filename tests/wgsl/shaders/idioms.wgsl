// Specialization constant 0 is fixed at 4, as an array's length depends on it; --spec 0=VALUE sets it
const TAPS: i32 = 4;
@id(1) override GAIN: f32 = 0.5;

struct Signal {
    samples: array<f32>,
}

@group(0) @binding(0) var<storage, read_write> signal: Signal;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) gl_LocalInvocationIndex: u32) {
    var sum = 0.0;
    var window: array<f32, 4>;
    for (var i = 0; i < TAPS; i++) {
        window[i] = signal.samples[i];
        if i > 0 && window[i - 1] > window[i] {
            continue;
        }
        sum += window[i] * GAIN;
    }
    while sum > 8.0 {
        sum /= 2.0;
    }
    if sum < 0.0 {
        sum = -(sum - 1.0);
    } else {
        if !(sum < 1.0) {
            return;
        }
        sum = 1.0 - (sum - 2.0);
    }
    signal.samples[gl_LocalInvocationIndex] = sum;
}
