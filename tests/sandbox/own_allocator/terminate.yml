---
# A terminate file for the rack that launch.yml describes.
#
# It finds the server by the claim's uid, and never by machine.provider_id. That is null if the launch was cut off, and
# it may name a server that has since gone to another claim. If no server carries the uid, there is nothing left to do.
- name: Switch off and free the server that carries the uid
  ansible.builtin.shell:
    chdir: "{{ rack_folder }}/servers"
    cmd: |
      set -eu
      # Without the lock, another pass could free the server and give it away between the look and the switch.
      exec 9>../lock
      flock -w 300 9

      for server in *; do
        if grep -qsxF "$CLAIM_UID" "$server/owner"; then
          # Put your own commands here, such as ipmitool or a Redfish call, and whatever wipes the disks.
          echo off > "$server/power"
          # The uid is removed last, so that the next pass finds the server again if this one fails.
          rm "$server/owner"
          echo "$server"
        fi
      done
  environment:
    CLAIM_UID: "{{ machine.uid }}"
  delegate_to: "{{ rack_host | default('localhost') }}"
  ignore_unreachable: true
  register: rack_release
  changed_when: rack_release.stdout | default('') | length > 0

# Keep this task wherever you use ignore_unreachable. Without it, a server that is still on would count as terminated.
- name: Fail if the rack could not be reached
  ansible.builtin.fail:
    msg: "The rack could not be reached: {{ rack_release.msg }}"
  when: rack_release is unreachable
