#!/bin/bash
# Keeps the end of each rank's output, and adds labels and rank logs. ShellHelpers.java describes this file's layout.
# shellcheck disable=SC2034,SC2154 # variables are shared with the rest of the script

# --- Helpers: the command's output
# Ranks share a log, so each passes its output through a copier that keeps the last lines. It is
# written in Perl, since bash reads a pipe byte by byte and tee cuts lines. Without Perl there is none.

# Opens 211 and 221 as the command's output and error. When 231 is closed, the copier passes on what
# it has and writes the last lines to 203. It goes on for any process that the command left behind.
ff_start_copier() {
  exec 201>&1 211>&1 221>&2 203</dev/null
  if [[ ! -x /usr/bin/perl ]]; then
    [[ ! ${ff_label-}${ff_log-} ]] || ff_fail 1 'needs /usr/bin/perl for rankLabels or rankLogs'
    return 0
  fi
  exec 210< <(:) 220< <(:) 230< <(:) # empty pipes, whose other ends are opened below
  # Programs write to a terminal line by line, so such an output is left alone if possible.
  [[ -t 1 && ! ${ff_label-}${ff_log-} ]] || exec 211>/dev/fd/210
  if [[ /dev/fd/201 -ef /dev/fd/2 ]]; then
    exec 221>&211 # one pipe keeps their order
  else
    exec 221>/dev/fd/220
  fi
  exec 231>/dev/fd/230
  exec 203< <(ff_copy_output 211>&- 221>&- 231>&-)
  exec 210<&- 220<&- 230<&-
}

# Copies 210 to 201 and 220 to 2, in whole lines unless the rest of a line takes over 0.2 seconds.
# Slurm holds back an unfinished line, so there a progress bar's \r then becomes \r\n.
ff_copy_output() {
  trap '' HUP INT QUIT PIPE TERM USR1 USR2
  # shellcheck disable=SC2016 # these are Perl's variables
  exec env -i ff_job="${ff_job-}" /usr/bin/perl -e '
    ($label, $log, $on_slurm) = @ARGV;
    setpgrp;
    open $from{$_}, "<&=", $_ for 210, 220, 230;
    open $to{210}, ">&=", 201;
    open $to{220}, ">&=", 2;
    !$log or open LOG, ">>", $log or warn "fanfleet: cannot write $log: $!\n";
    sub put {
      my ($out, $text) = @_;
      while (length $text) {
        my $count = syswrite $out, $text;
        if ($count) { substr $text, 0, $count, "" } elsif ($! == 11) { select $none, $none, $none, 0.01 } else { last }
      }
    }
    sub pass {
      my ($fd, $count) = @_;
      my $text = substr $held{$fd}, 0, $count, "";
      return unless length $text;
      $last = substr $last . $text, -16384;
      put \*LOG, $text if $log;
      $text =~ s/([^\r\n]*)\r*\n|([^\r\n]+)\r*|\r+/defined $+ ? "$label$+\n" : ""/ge if $label;
      $binary{$fd} ||= $text =~ /[\0-\6]/;
      $in_bar{$fd} = $on_slurm && !$binary{$fd} && $text =~ /\r\z/;
      put $to{$fd}, $_ for $text =~ /.{0,4095}\n|[^\n]+\n?/gs; # a pipe keeps 4096 bytes together
    }
    while (%from || $ended) {
      $ready = "";
      vec($ready, $_, 1) = 1 for keys %from;
      $pause = $ended ? 0 : grep(length $held{$_} && !$label || $in_bar{$_}, 210, 220) ? 0.2 : undef;
      ($found = select $ready, undef, undef, $pause) >= 0 or next;
      for $fd (210, 220) {
        if (vec $ready, $fd, 1) {
          sysread $from{$fd}, $held{$fd}, 1 << 20, length $held{$fd} or delete $from{$fd};
          pass $fd, $+[0] if $held{$fd} =~ /^.*[\r\n]/s;
        }
        if (!$found && $in_bar{$fd}) { put $to{$fd}, "\n"; $in_bar{$fd} = 0 }
        pass $fd, length $held{$fd} if $ended || !$from{$fd} || !$found && !$label || length $held{$fd} > 65535;
      }
      if ($ended) { print $last =~ tr/\0//dr; close STDOUT }
      $ended = vec($ready, 230, 1) && delete $from{230};
    }' "${ff_label-}" "${ff_log-}" "${SLURM_STEP_ID:+1}"
}

# Has the copier start each line with the rank.
ff_label_lines() {
  ff_label="$RANK: "
}

# Has the copier write the rank's own log too.
ff_write_rank_log() {
  ff_log=$ff_rank_logs/$RANK.log
}

# Runs once for the job. Makes the directory of the rank logs, beside the job's log. If that log
# starts afresh, so do they.
ff_prepare_rank_logs() {
  [[ -f /proc/$$/fd/1 ]] || ff_fail 1 'cannot write rankLogs, since its outputFile is no regular file'
  ff_rank_logs=$(readlink /proc/$$/fd/1).ranks
  export ff_rank_logs
  mkdir -p "$ff_rank_logs"
  [[ -s /proc/$$/fd/1 ]] || find "$ff_rank_logs/" -maxdepth 1 -name '[0-9]*.log' -delete
}
