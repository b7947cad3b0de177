#version 450
layout(local_size_x = 8) in;
layout(constant_id = 0) const int TAPS = 4;
layout(constant_id = 1) const float GAIN = 0.5;
layout(binding = 0) buffer Signal { float samples[]; };

void main() {
    float window[TAPS];
    float sum = 0.0;
    for (int i = 0; i < TAPS; i++) {
        window[i] = samples[i];
        if (i > 0 && window[i - 1] > window[i]) continue;
        sum += window[i] * GAIN;
    }
    while (sum > 8.0) sum /= 2.0;
    if (sum < 0.0) sum = -(sum - 1.0);
    else if (sum < 1.0) sum = 1.0 - (sum - 2.0);
    else return;
    samples[gl_LocalInvocationIndex] = sum;
}
