# One dataset on every node, eight readers to a volume, as a Terraform user would write it.
terraform {
  required_providers {
    oci = { source = "registry.terraform.io/hashicorp/oci" }
  }
}

variable "tenancy" {}
variable "user" {}
variable "fingerprint" {}
variable "key_file" {}
variable "region" {}
variable "compartment" {}
variable "availability_domain" {}
variable "dataset" {}
variable "nodes" { type = list(string) }

provider "oci" {
  auth             = "ApiKey"
  tenancy_ocid     = var.tenancy
  user_ocid        = var.user
  fingerprint      = var.fingerprint
  private_key_path = var.key_file
  region           = var.region
}

resource "oci_core_volume" "clone" {
  count               = ceil(length(var.nodes) / 8) - 1
  compartment_id      = var.compartment
  availability_domain = var.availability_domain
  display_name        = "clone-${count.index}"

  source_details {
    type = "volume"
    id   = var.dataset
  }
}

locals {
  volumes = concat([var.dataset], oci_core_volume.clone[*].id)
}

# Clones come first: an attached source would feed them one at a time.
resource "oci_core_volume_attachment" "reader" {
  count           = length(var.nodes)
  depends_on      = [oci_core_volume.clone]
  attachment_type = "paravirtualized"
  instance_id     = var.nodes[count.index]
  volume_id       = local.volumes[count.index % length(local.volumes)]
  device          = "/dev/oracleoci/oraclevdb"
  is_read_only    = true
  is_shareable    = true
}
