package store

import "golang.org/x/sys/unix"

// networkFileSystem names the file system of dir if other hosts can share it, and is otherwise empty.
func networkFileSystem(dir string) string {
	var info unix.Statfs_t
	if unix.Statfs(dir, &info) != nil {
		return ""
	}
	return map[uint32]string{unix.NFS_SUPER_MAGIC: "NFS", unix.CIFS_SUPER_MAGIC: "SMB", unix.SMB2_SUPER_MAGIC: "SMB", unix.CEPH_SUPER_MAGIC: "CephFS"}[uint32(info.Type)]
}
