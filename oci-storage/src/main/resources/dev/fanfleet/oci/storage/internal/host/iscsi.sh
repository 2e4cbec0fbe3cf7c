#!/bin/bash
# Logs in to an attachment's iSCSI target, and out of it.

iscsi() {
  iscsiadm -m node -T "$IQN" -p "$PORTAL" "$@" 2>&1
}

# iscsi_step WHAT HARMLESS_EXIT_CODE ARGUMENT...
iscsi_step() {
  local said reason code=0 remedy
  said=$(iscsi "${@:3}") || code=$?
  case $code in
    0 | "$2") return 0 ;;
    127) remedy="Install iscsi-initiator-utils or open-iscsi." ;;
    19) remedy="The portal answered, but does not serve this target. Check that the volume is still attached." ;;
    20) remedy="iscsid cannot be reached: start it with 'systemctl enable --now iscsid'." ;;
    24) remedy="The target refused the CHAP credentials. Reading them takes 'read volume-attachments'." ;;
    *) remedy="Check that the node can reach $PORTAL." ;;
  esac
  [[ -z ${CHAP_SECRET:-} ]] || said=${said//"$CHAP_SECRET"/***}
  # The reason stands among lines of progress, and lines that only say that the step failed.
  reason=$(sed -n '/^iscsiadm: Could not log/d; s/^iscsiadm: //p' <<<"$said" | uniq | paste -sd ' ')
  fail "iscsiadm could not $1 $IQN (exit code $code: ${reason:-${said##*$'\n'}}). $remedy"
}

# raise_setting KEY VALUE leaves a site's own higher value alone.
raise_setting() {
  local present
  present=$(iscsi -o show | sed -n "s/^$1 = //p")
  ((${present:-0} >= $2)) || iscsi_step configure 0 -o update -n "$1" -v "$2"
}

# A node that logged in at boot would hang there once the volume is detached.
prevent_login_at_boot() {
  iscsi_step configure 21 -o update -n node.startup -v manual
}

log_in() {
  need iscsiadm "iscsi-initiator-utils or open-iscsi"
  iscsi_step register 15 -o new
  prevent_login_at_boot
  if [[ -n ${QUEUE_DEPTH:-} ]]; then
    raise_setting node.session.queue_depth "$QUEUE_DEPTH"
    # The kernel caps the depth at 15 below this setting, which must be a power of two.
    raise_setting node.session.cmds_max $((2 * QUEUE_DEPTH))
  fi
  if [[ -n ${CHAP_SECRET:-} ]]; then
    iscsi_step configure 0 -o update -n node.session.auth.authmethod -v CHAP
    iscsi_step configure 0 -o update -n node.session.auth.username -v "$CHAP_USER"
    iscsi_step configure 0 -o update -n node.session.auth.password -v "$CHAP_SECRET"
  fi
  # A session that is open already may have lost its device, which only a scan brings back.
  iscsi --rescan >/dev/null || iscsi_step "log in to" 15 -l
}

log_out() {
  iscsi_step "log out of" 21 -u
  iscsi_step forget 21 -o delete
}

# Prints the names of the sessions behind a device, given as major:minor. A multipath device has several.
sessions_of() {
  { realpath -qe "/sys/dev/block/$1" "/sys/dev/block/$1"/slaves/* || true; } |
    sed -n 's#.*/\(session[0-9]*\)/.*#\1#p'
}

# Succeeds if a device, given as major:minor, is on iSCSI and none of its sessions is logged in. Reads no data, since a
# read would block for two minutes.
has_lost_its_target() {
  local session lost=1
  for session in $(sessions_of "$1"); do
    ! grep -qsx LOGGED_IN "/sys/class/iscsi_session/$session/state" || return 1
    lost=0
  done
  return $lost
}
