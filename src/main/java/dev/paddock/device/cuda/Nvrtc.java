package dev.paddock.device.cuda;

import com.sun.jna.Library;

/** The part of {@code nvrtc.h} that is used. Here and in the other bindings, a handle or an address is a long. */
interface Nvrtc extends Library {
    int NVRTC_SUCCESS = 0;

    String nvrtcGetErrorString(int result);

    int nvrtcVersion(int[] major, int[] minor);

    int nvrtcGetNumSupportedArchs(int[] count);

    int nvrtcGetSupportedArchs(int[] architectures);

    int nvrtcCreateProgram(long[] program, String source, String name, int headerCount, long headers, long headerNames);

    int nvrtcCompileProgram(long program, int optionCount, String[] options);

    int nvrtcGetProgramLogSize(long program, long[] size);

    int nvrtcGetProgramLog(long program, byte[] log);

    int nvrtcGetCUBINSize(long program, long[] size);

    int nvrtcGetCUBIN(long program, byte[] cubin);

    int nvrtcDestroyProgram(long[] program);
}
