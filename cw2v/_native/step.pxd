cdef enum:
    GAP = 128  # Between one input's scores or steps and the next one's. It bounds the outputs of a step.


# changes[i] = start_scales[i] * start + the sum over j of input_steps[i * GAP + j] * outputs[j]
# outputs[j] += the sum over i of output_steps[i * GAP + j] * inputs[i]
cdef struct Step:
    float** inputs
    float** outputs
    int count  # of outputs
    const float* input_steps
    const float* output_steps
    const float* start  # or NULL
    const float* start_scales
    float** changes
    float** coming  # As many rows as there are outputs, to prefetch.
