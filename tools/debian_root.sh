#!/usr/bin/env bash
# Installs a real Blender from Debian into ROOT, and writes ROOT/blender, which runs it with /tmp and each
# SHARED folder in sight. The suite `trixie` has Blender 4.3. The suite `sid` has the newest Blender, and also
# Godot, which ROOT/godot runs. Needs root.
#
#     tools/debian_root.sh trixie|sid ROOT SHARED...
set -euo pipefail
programs=(blender)
packages=(blender python3-numpy python3-requests libgl1-mesa-dri libegl1 libegl-mesa0)
case ${2:+$1} in
trixie) ;;
sid)
    programs+=(godot)
    packages+=(python3-cattr) # Blender's extensions need it, and its package does not say so.
    packages+=(godot libgl1 libglx-mesa0 mesa-vulkan-drivers libxcursor1 libxinerama1 libxi6 libxrandr2 fontconfig)
    ;;
*)
    echo "usage: $0 trixie|sid ROOT SHARED..." >&2
    exit 2
    ;;
esac
suite=$1
root=$(realpath -m "$2")
shift 2
shared=(/proc /dev /tmp)
for folder; do
    shared+=("$(realpath "$folder")")
done

if [ ! -e "$root/.complete" ]; then
    rm -rf --one-file-system "$root"
    mkdir -p "$root"
    debootstrap --variant=minbase "$suite" "$root"
    # An install that is cut short starts again, so dpkg need not wait for the disk after each file.
    DEBIAN_FRONTEND=noninteractive chroot "$root" apt-get install -y --no-install-recommends \
        -o Dpkg::Options::=--force-unsafe-io "${packages[@]}"
    chroot "$root" apt-get clean
    touch "$root/.complete"
fi

for program in "${programs[@]}"; do
    cat >"$root/$program" <<WRAPPER
#!/usr/bin/env bash
exec unshare --mount bash -ec '
    root=\$0
    while [ "\$1" != -- ]; do
        mkdir -p "\$root\$1"
        mount --rbind "\$1" "\$root\$1"
        shift
    done
    shift
    exec chroot "\$root" env --chdir="\$PWD" PATH=/usr/bin:/usr/games HOME=/root "\$@"
' ${root@Q} ${shared[*]@Q} -- $program "\$@"
WRAPPER
    chmod +x "$root/$program"
done
