#!/usr/bin/env bash
# Puts a real Blender from Debian 13 into ROOT, and writes ROOT/blender, which runs it with /tmp and each
# SHARED folder in sight. For machines that have no Blender 4.2 or later of their own. Needs root.
#
#     tools/debian_blender.sh ROOT SHARED...
set -euo pipefail
root=$(realpath -m "$1")
shift
if [ ! -e "$root/.complete" ]; then
    rm -rf --one-file-system "$root"
    mkdir -p "$root"
    debootstrap --variant=minbase trixie "$root"
    DEBIAN_FRONTEND=noninteractive chroot "$root" apt-get install -y --no-install-recommends \
        blender python3-numpy python3-requests libgl1-mesa-dri libegl1 libegl-mesa0
    touch "$root/.complete"
fi
cat > "$root/blender" <<WRAPPER
#!/usr/bin/env bash
exec unshare --mount bash -ec '
    for folder in /proc /dev /tmp $(printf '%q ' "$@"); do
        mkdir -p "$root\$folder"
        mount --rbind "\$folder" "$root\$folder"
    done
    exec chroot "$root" env --chdir="\$PWD" PATH=/usr/bin blender "\$@"' blender "\$@"
WRAPPER
chmod +x "$root/blender"
