# Source this, in bash or zsh on Linux, to build the cutile crate where CUDA is not installed.
# Its build script needs CUDA's headers and libclang. Wheels on PyPI have both.

tilery_wheels="${XDG_CACHE_HOME:-$HOME/.cache}/tilery/cuda-headers"

tilery_install() {
    if python3 -m pip --version >/dev/null 2>&1; then
        python3 -m pip install "$@"
    else
        uv pip install "$@"
    fi
}

if [ ! -e "$tilery_wheels/complete" ]; then
    tilery_install --quiet --upgrade --no-deps --target "$tilery_wheels" \
        'nvidia-cuda-runtime>=13.2,<14' 'nvidia-cuda-crt>=13.2,<14' 'nvidia-curand>=10.4,<11' libclang || return
    touch "$tilery_wheels/complete"
fi

export CUDA_TOOLKIT_PATH="$tilery_wheels/nvidia/cu13"
export LIBCLANG_PATH="$tilery_wheels/clang/native"
# The libclang wheel has no stddef.h, so borrow the C compiler's.
export BINDGEN_EXTRA_CLANG_ARGS="-isystem $(cc -print-file-name=include)"

unset tilery_wheels
unset -f tilery_install
